"""What one worker's routes share."""

from flask import current_app, request

from fairdeal.server.dealer.dealer import Dealer
from fairdeal.server.node import Node
from fairdeal.server.operations.api_keys import Authenticator

from .limits import PublicShare
from .metrics import Metrics


class Services:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.dealer = Dealer(node)
        self.authenticator = Authenticator(node)
        self.public_share = PublicShare(node.settings.public_rate)
        self.metrics = Metrics(node)

    def base_url(self) -> str:
        environ = request.environ
        url = (
            self.node.settings.public_url or f"{environ['wsgi.url_scheme']}://{environ.get('HTTP_HOST', '')}"
        )
        return url.rstrip("/")


def services() -> Services:
    shared: Services = current_app.extensions["fairdeal"]
    return shared
