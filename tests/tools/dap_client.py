"""A small client of the Debug Adapter Protocol, for the tests."""
import json
import subprocess
from typing import Any

Message = dict[str, Any]


def framed(body: bytes) -> bytes:
    return b'Content-Length: %d\r\n\r\n%s' % (len(body), body)


class Client:
    """Starts an adapter. Any byte from it that is no part of a well-formed message is an error."""

    def __init__(self, *command: str) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.sent = self.received = 0
        self.events: list[Message] = []

    def write(self, data: bytes) -> None:
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, command: str, **arguments: Any) -> int:
        self.sent += 1
        request = {'seq': self.sent, 'type': 'request', 'command': command, 'arguments': arguments}
        self.write(framed(json.dumps(request).encode()))
        return self.sent

    def read(self) -> Message:
        field, length = self.process.stdout.readline().split()
        assert field == b'Content-Length:' and self.process.stdout.readline() == b'\r\n'
        message = json.loads(self.process.stdout.read(int(length)).decode())
        self.received += 1
        assert message['seq'] == self.received, message
        return message

    def response(self, seq: int) -> Message:
        while (message := self.read())['type'] == 'event':
            self.events.append(message)
        assert message['request_seq'] == seq, message
        return message

    def event(self, name: str) -> Message:
        """Takes the body of the first such event that has come, or waits for one."""
        while not (found := [event for event in self.events if event.get('event') == name]):
            self.events.append(self.read())
        self.events.remove(found[0])
        return found[0].get('body', {})

    def ask(self, command: str, **arguments: Any) -> Message:
        response = self.response(self.send(command, **arguments))
        assert response['success'] and response['command'] == command, response
        return response['body']

    def refusal(self, command: str, **arguments: Any) -> str:
        response = self.response(self.send(command, **arguments))
        assert not response['success'], response
        return response['message']

    def attach(self, **arguments: Any) -> Message:
        """Starts a session, and returns its stop."""
        self.ask('initialize', adapterID='fastbt',
                 supportsProgressReporting=True, supportsInvalidatedEvent=True)
        self.event('initialized')
        self.ask('attach', **arguments)
        self.ask('configurationDone')
        return self.event('stopped')

    def frames(self, thread: int, **arguments: Any) -> list[Message]:
        return self.ask('stackTrace', threadId=thread, **arguments)['stackFrames']

    def children(self, parent: Message, **arguments: Any) -> dict[str, Message]:
        found = self.ask('variables', variablesReference=parent['variablesReference'], **arguments)
        return {variable['name']: variable for variable in found['variables']}

    def console(self, text: str, **arguments: Any) -> str:
        return self.ask('evaluate', expression=text, context='repl', **arguments)['result']

    def close(self) -> None:
        self.ask('disconnect')
        self.event('terminated')
        assert self.process.wait() == 0
