"""A seeded, simulated city for demonstrations, tests and benchmarks. Nobody in it is real."""

from placeguard.simulation.city import City, simulate_city
from placeguard.simulation.writing import write_city

__all__ = ["City", "simulate_city", "write_city"]
