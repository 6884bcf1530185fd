"""A ROS domain for one run, and a node in it to talk through."""

import random
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.context import Context

from evolife.errors import InputError
from evolife_ros.node import Node

DOMAINS = range(50, 101)


@contextmanager
def own_domain() -> Iterator[int]:
    """A DDS domain that nothing on this machine uses, so that no real robot can be in it."""
    for domain in random.sample(DOMAINS, len(DOMAINS)):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0evolife-domain-{domain}")
                for port in (7400 + 250 * domain, 7410 + 250 * domain):  # where DDS discovers
                    with socket.socket(type=socket.SOCK_DGRAM) as probe:
                        probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield domain
            return
    raise InputError(f"Every ROS domain from {DOMAINS[0]} to {DOMAINS[-1]} is in use.")


@contextmanager
def client(domain: int, namespace: str = "") -> Iterator[Node]:
    context = Context()
    rclpy.init(args=["--ros-args", "-r", f"__ns:=/{namespace}"], context=context, domain_id=domain)
    node, done = Node("operator", context), threading.Event()
    node.peers.listen()

    def spin() -> None:
        while not done.is_set():
            node.spinner.spin_once(0.1)

    spinning = threading.Thread(target=spin, daemon=True)
    spinning.start()
    try:
        yield node
    finally:
        done.set()
        spinning.join()
        node.destroy_node()
        context.shutdown()
