"""Stopping promptly on Ctrl-C or SIGTERM, whatever the main thread is doing.

Python runs a signal handler only between bytecodes, and a library may swallow the exception that
it raises. So a second thread hears the signal, runs the clean-ups and ends the process.
"""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from knowgen.sweep import shutdown

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_CLEAN_UP_SECONDS = 1.5


@contextmanager
def stopping_on_signal() -> Iterator[None]:
    """Within this, a signal ends the process. Off the main thread, signals are the caller's."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    old_descriptor = signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=_listen, args=(receiver,), daemon=True).start()
    old_handlers = {
        number: signal.signal(number, lambda *_: shutdown.pause_until_exit())
        for number in _SIGNALS
        if not (number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN)  # nohup
    }
    try:
        yield
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(old_descriptor)
        sender.close()


def _listen(receiver: socket.socket) -> None:
    with receiver:
        while heard := receiver.recv(1):
            if heard[0] in _SIGNALS:
                shutdown.clean_up(_CLEAN_UP_SECONDS)
                os._exit(128 + heard[0])
