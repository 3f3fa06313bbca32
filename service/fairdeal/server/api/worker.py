"""What the routes of one worker process share."""

from flask import current_app

from fairdeal.server.dealer.dealer import Dealer
from fairdeal.server.node import Node
from fairdeal.server.operations.api_keys import Authenticator

from .limits import PublicShare
from .metrics import Metrics


class Worker:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.dealer = Dealer(node)
        self.authenticator = Authenticator(node)
        self.public_share = PublicShare(node.settings.public_rate)
        self.metrics = Metrics(node)

    def base_url(self) -> str:  # the old spelling
        from .messages import base_url

        return base_url()


def current_worker() -> Worker:
    worker: Worker = current_app.extensions["fairdeal"]
    return worker
