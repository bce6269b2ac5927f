"""Learners over the feature table: fitted with scikit-learn, served as plain arrays."""
