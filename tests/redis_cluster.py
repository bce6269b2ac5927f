"""A real Redis Cluster of three nodes on loopback."""

import secrets
from contextlib import ExitStack, contextmanager

from redis import Redis

from placeguard.local.processes import free_port
from placeguard.local.redis import LocalRedis
from tests.deployment import eventually

SLOTS = (0, 5461), (5462, 10922), (10923, 16383)


@contextmanager
def redis_cluster(folder, *options):
    """Yields the nodes. Each remembers its place in the cluster when it is started again."""
    password = secrets.token_hex(16)
    with ExitStack() as stack:
        nodes, bus_ports = [], [free_port() for _ in SLOTS]
        for number, bus_port in enumerate(bus_ports):
            lines = "cluster-enabled yes", f"cluster-port {bus_port}", *options
            node = LocalRedis(folder / f"node-{number}", *lines, password=password)
            nodes.append(stack.enter_context(node))
        clients = [stack.enter_context(Redis.from_url(node.url)) for node in nodes]
        for client, slots in zip(clients, SLOTS, strict=True):
            client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
            client.execute_command("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, bus_ports[0])
        eventually(
            lambda: all(b"state:ok" in c.execute_command("CLUSTER", "INFO") for c in clients)
        )
        yield nodes
