"""What the reports and the console share: charts, the page frame and spreadsheet output."""
