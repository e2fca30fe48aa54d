#!/usr/bin/env python3
"""A debuginfod on loopback that fails as the URL's first folder says: with that HTTP status, by
breaking off a download (cut), or by hanging up (mute). Prints its port."""
import socket

server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
while True:
    with server.accept()[0] as client:
        way = client.recv(4096).split(b"/")[1]
        if way.isdigit():
            client.sendall(b"HTTP/1.1 %s Sorry\r\nContent-Length: 0\r\n\r\n" % way)
        elif way == b"cut":
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n\x7fELF")
