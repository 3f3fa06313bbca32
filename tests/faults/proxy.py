"""A loopback TCP proxy before PostgreSQL, which can break a transaction at a chosen message."""

import socket
import threading
from contextlib import suppress

_WRITES_ENTRIES = b"INSERT INTO entries"
_COMMIT = b"COMMIT\0"
_SYNC = b"S\0\0\0\4"


class Proxy:
    """Each trap springs once, on the next transaction that writes entries, and then sets `sprung`."""

    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._traps, self.sprung = {}, threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        _hang_up(self._listener)
        self._listener.close()

    def url(self, direct):
        return direct.replace(f":{self._target[1]}/", f":{self.port}/")

    def arm(self, trap):
        """Cut `before commit` or `after commit`; or go silent, still connected, `before sync`."""
        self.sprung.clear()
        self._traps[trap] = True

    def _springs(self, trap):
        return self._traps.pop(trap, False)

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, node):
        with suppress(OSError), node, socket.create_connection(self._target) as database:
            for end in (node, database):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            doomed = threading.Event()
            answers = threading.Thread(target=self._pass_answers, args=[database, node, doomed], daemon=True)
            answers.start()
            with suppress(OSError):
                self._pass_questions(node, database, doomed)
            _hang_up(node, database)
            answers.join()

    def _pass_questions(self, node, database, doomed):
        writing = False
        while data := node.recv(2**16):
            writing = writing or _WRITES_ENTRIES in data
            if writing and data.endswith(_SYNC) and self._springs("before sync"):
                database.sendall(data.removesuffix(_SYNC))
                return self._go_silent(node)
            if writing and _COMMIT in data:
                writing = False
                if self._springs("before commit"):
                    return self.sprung.set()
                if self._springs("after commit"):
                    doomed.set()
            database.sendall(data)
        return None

    def _pass_answers(self, database, node, doomed):
        with suppress(OSError):
            while data := database.recv(2**16):
                if doomed.is_set() and _COMMIT in data:
                    self.sprung.set()
                    break
                node.sendall(data)
        _hang_up(node, database)

    def _go_silent(self, node):
        self.sprung.set()
        while node.recv(2**16):
            pass


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
