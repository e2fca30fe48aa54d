#!/usr/bin/python3
"""dap_checks.py FASTBT CHECK: one session on the crash of adapter.cc, whose values are known."""
import base64
import json
import os
import re
import subprocess
import sys

from dap_client import Client, framed

FASTBT = sys.argv[1]
SOURCE = os.path.realpath(os.path.join(os.path.dirname(__file__), '../programs/adapter.cc'))
ENDLESS = 'while 1\nend'


def same(actual, expected):
    assert actual == expected, f'expected {expected!r}, but got {actual!r}'


def start(*options):
    return Client(FASTBT, '--interpreter=dap', *options)


def open_at_place():
    """The client, and the frame that an editor would open."""
    client = start()
    stop = client.attach(coreFile='core', program='prog')
    frames = client.frames(stop['threadId'])
    return client, next(frame for frame in frames if 'presentationHint' not in frame)


def scopes(client, frame):
    return {scope['name']: scope for scope in client.ask('scopes', frameId=frame['id'])['scopes']}


def values(variables):
    return {name: variable['value'] for name, variable in variables.items()}


def watch(client, expression, **arguments):
    return client.ask('evaluate', expression=expression, **{'context': 'watch', **arguments})


def print_stacks():
    client = start()
    client.attach(coreFile=sys.argv[3], program='prog')
    for thread in client.ask('threads')['threads']:
        for frame in client.frames(thread['id']):
            if 'source' in frame:
                print(f"{frame['source']['name']}:{frame['line']}")
    client.close()


def place():
    client = start()
    stop = client.attach(coreFile='core', program='prog')
    same((stop['reason'], stop['text'], stop['threadId']), ('exception', 'SIGABRT', 1))
    frames = client.frames(1)
    own = [frame for frame in frames if 'presentationHint' not in frame]
    same([frame['name'] for frame in own], ['store', 'main'])
    same(os.path.realpath(own[0]['source']['path']), SOURCE)
    assert 'the place' in open(SOURCE).readlines()[own[0]['line'] - 1]
    same([frame['name'] for frame in client.frames(2) if 'presentationHint' not in frame], ['idle'])
    same(client.frames(1, levels=2) + client.frames(1, startFrame=2, levels=99), frames)
    same(client.ask('stackTrace', threadId=1)['totalFrames'], len(frames))
    assert 'count=2500' in client.frames(1, format={'parameters': True})[-2]['name']
    info = client.ask('exceptionInfo', threadId=1)
    report = subprocess.run([FASTBT, 'core', 'prog'], capture_output=True, text=True).stdout
    for line in info['details']['message'].splitlines():
        assert line in report, line
    assert f"Cause: {info['description']}\n" in report
    assert 'Place: store' in info['details']['message']
    modules = {module['name']: module for module in client.ask('modules')['modules']}
    same((modules['prog']['id'], modules['prog']['path']),
         (own[0]['moduleId'], os.path.realpath('prog')))
    page = client.ask('modules', startModule=1, moduleCount=2)
    same(page['modules'], list(modules.values())[1:3])
    marks = client.ask('setBreakpoints', source={}, breakpoints=[{'line': 3}])['breakpoints']
    same([mark['verified'] for mark in marks], [False])
    for command in 'next', 'continue', 'setVariable':
        assert 'does not step or change' in client.refusal(command, threadId=1)
    client.close()


def files_on_command_line():
    client = start('-iex', 'nonsense', 'prog', 'core')
    client.ask('initialize')
    same(client.events, [])
    assert 'Undefined command' in client.event('output')['output']
    client.ask('configurationDone')
    client.ask('attach', initCommands=['set $early = 4', 'set max-value-size 1000'])
    same(client.event('stopped')['text'], 'SIGABRT')
    results = [watch(client, text)['result'] for text in ('$early', 'grid', 'count')]
    same(results, ['4', '[3000]', '2500'])
    client.close()


def broken_stack():
    client = start()
    client.attach(coreFile=sys.argv[3])
    stack = client.ask('stackTrace', threadId=1)
    last = stack['stackFrames'][-1]
    same((last['presentationHint'], stack['totalFrames']), ('label', len(stack['stackFrames'])))
    assert client.console('bt').splitlines()[-1].startswith(last['name'])
    client.close()


def script():
    client = start()
    client.attach(coreFile=sys.argv[3])
    frames = client.frames(1)
    own = [frame for frame in frames if 'presentationHint' not in frame]
    same([(frame['name'], frame['line']) for frame in own[:2]],
         [('fail [Python]', 3), ('<module> [Python]', 4)])
    assert open(own[0]['source']['path']).read().startswith('import ctypes')
    pages = [client.frames(1, startFrame=row, levels=3) for row in range(0, len(frames), 3)]
    same(sum(pages, []), frames)
    same(len({frame['id'] for frame in frames}), len(frames))
    same(scopes(client, own[0]), {})
    assert 'Python' in client.refusal('evaluate', expression='environ', frameId=own[0]['id'])
    assert '_PyEval_EvalFrameDefault' in client.console('frame', frameId=own[0]['id'])
    client.close()


def variables():
    client, frame = open_at_place()
    found = scopes(client, frame)
    local, arguments = client.children(found['Locals']), client.children(found['Arguments'])
    same((local['shadow']['value'], local['shadow (shadowed)']['value']), ('2', '1'))
    same(local['hostile']['value'], r'"\"}\r\nContent-Length: 2\r\n\r\n\033[2J\377"')
    same(local['nowhere']['variablesReference'], 0)
    same(values(client.children(local['ages'])), {'["ann"]': '31', '["bob"]': '42'})
    same(list(values(client.children(local['queue'])).values()), ['7', '8', '9'])
    same(client.children(found['Arguments'], format={'hex': True})['count']['value'], '0x9c4')
    registers = client.children(found['Registers']).values()
    assert frame['instructionPointerReference'] in [one.get('memoryReference') for one in registers]

    points = arguments['points']
    same((points['indexedVariables'], client.children(points, filter='named')), (2500, {}))
    page = client.children(points, filter='indexed', start=2498, count=100)
    same(values(page), {'[2498]': '{x = 2498, y = -2498}', '[2499]': '{x = 2499, y = -2499}'})
    member = client.children(page['[2499]'])['y']
    same(watch(client, member['evaluateName'], frameId=frame['id'])['result'], '-2499')
    rest = client.children(client.children(points)['[1000...]'])
    same(values(client.children(rest['[1999]'])), {'x': '1999', 'y': '-1999'})

    # More are unfolded than are kept, and the first must still answer.
    link = first = client.children(local['ring'])['next']
    for _ in range(600):
        link = client.children(link)['next']
    for old in first, link:
        same(client.children(old)['number']['value'], '5')
    same(values(client.children(page['[2498]'])), {'x': '2498', 'y': '-2498'})
    same(client.children(found['Locals']), local)

    same(values(client.children(watch(client, 'grid'), start=7, count=1)),
         {'[7]': '{x = 7, y = -7}'})
    assert watch(client, 'grid', context='clipboard')['result'].count('x = ') > 2500
    same(client.refusal('evaluate', expression='count', frameId=client.frames(2)[0]['id']),
         'No symbol "count" in current context.')
    client.close()


def declared_class():
    """On the crash of hints.cc."""
    client, frame = open_at_place()
    hidden = client.children(scopes(client, frame)['Locals'])['hidden']
    same(values(client.children(hidden)), {'number': '42', 'count': '7'})
    client.close()


def stale_references():
    client, frame = open_at_place()
    element = client.children(watch(client, 'points', frameId=frame['id']), count=3)['[1]']
    client.console('set print raw-values on')
    assert 'out of date' in client.refusal(
        'variables', variablesReference=element['variablesReference'])
    grid = watch(client, 'grid')
    client.console('core-file core')
    same(client.event('stopped')['text'], 'SIGABRT')
    assert 'out of date' in client.refusal(
        'variables', variablesReference=grid['variablesReference'])
    client.console('set backtrace past-main on')
    client.event('invalidated')
    same(client.frames(1)[-1]['name'], '_start')
    client.close()


def console():
    client, frame = open_at_place()
    same(client.console('p count', frameId=frame['id']), '$1 = 2500')
    assert ' in main ' in client.console('up', frameId=frame['id'])
    same(client.console('p count', frameId=frame['id']), '$2 = 1')
    same(watch(client, 'count', frameId=frame['id'])['result'], '2500')
    same(client.console('grid[3]'), '{x = 3, y = -3}')
    same(client.refusal('evaluate', expression='nonsense', context='repl'),
         'Undefined command: "nonsense".  Try "help".')
    same(client.console('define twice\np 2 * $arg0\nend\ntwice 21'), '$3 = 42')
    same(client.console('shell cat; printf "a\\033\\377"'), r'a\033\377')
    client.events.clear()
    same(client.console('set $n = 0\nwhile $n++ < 30000\necho aé€\\n\nend'), '')
    parts = [event['body']['output'] for event in client.events if event['event'] == 'output']
    same(''.join(parts), 'aé€\n' * 30000)
    found = client.ask('completions', text='p "😀" + greetXX', column=15)
    same(found['targets'], [{'label': 'greeting', 'length': 5}])
    client.console('quit')
    client.event('terminated')


def memory():
    client, frame = open_at_place()
    greeting = watch(client, 'greeting')['memoryReference']
    found = client.ask('readMemory', memoryReference=greeting, offset=7, count=6)
    same(base64.b64decode(found['data']), b'editor')
    same(client.ask('readMemory', memoryReference='0x10', count=8),
         {'address': '0x10', 'data': '', 'unreadableBytes': 8})
    pc = frame['instructionPointerReference']
    code = client.ask('disassemble', memoryReference=pc, instructionOffset=-5,
                      instructionCount=8)['instructions']
    listing = client.console(f"x/8i {code[0]['address']}")
    same([(line['address'], line['instruction']) for line in code],
         re.findall(r'(0x\w+) <.*>:\t(.*)', listing))
    same((code[5]['address'], code[4]['line']), (pc, frame['line']))
    for address in pc, '0x1000':
        code = client.ask('disassemble', memoryReference=address,
                          instructionOffset=-900, instructionCount=901)
        addresses = [int(line['address'], 16) for line in code['instructions']]
        same((len(addresses), addresses[-1], addresses),
             (901, int(address, 16), sorted(set(addresses))))
    client.close()


def cancel():
    client, _ = open_at_place()
    running = client.send('evaluate', expression=ENDLESS, context='repl')
    waiting = client.send('evaluate', expression='set $ran = 1', context='repl')
    progress = client.event('progressStart')
    same(progress['requestId'], running)
    cancels = [client.send('cancel', requestId=waiting),
               client.send('cancel', progressId=progress['progressId'])]
    same([client.response(seq).get('message') for seq in [running, waiting] + cancels],
         ['cancelled', 'cancelled', None, None])
    same(client.event('progressEnd')['progressId'], progress['progressId'])
    same(client.console('p $ran'), '$1 = void')

    script = ('python\nimport sys\nprint("begun", file=sys.stderr, flush=True)\n'
              'while True: pass\nend')
    running = client.send('evaluate', expression=script, context='repl')
    while 'begun' not in client.event('output')['output']:
        pass
    last = client.send('cancel', requestId=running)
    same(client.response(running)['message'], 'cancelled')
    client.response(last)
    same(client.console('python print(6 * 7)'), '42')

    # An editor that dies leaves nothing running.
    client.send('evaluate', expression=ENDLESS, context='repl')
    client.process.stdin.close()
    client.process.stdout.close()
    client.process.wait(timeout=60)


def bad_messages():
    client = start()
    assert 'No core file' in client.refusal('stackTrace', threadId=1)
    assert 'No such file' in client.refusal('attach', coreFile='absent')
    assert '"coreFile"' in client.refusal('attach')
    client.attach(coreFile='core')
    huge = json.dumps({'arguments': {'expression': 'x' * (2 << 20)}, 'seq': 901}).encode()
    for message, seq, words in [(framed(b'{"seq":900,'), 900, 'no object'),
                                (framed(b'[1]'), 0, 'no object'),
                                (framed(b''), 0, 'no object'),
                                (framed(b'[' * 100000), 0, 'no object'),
                                (framed(b'{"command":"\xff"}'), 0, 'no object'),
                                (framed(b'{"seq":902}'), 902, 'no request'),
                                (framed(huge), 901, 'limit'),
                                (b'Content-Length: ' + b'9' * 30 + b'\r\n\r\n', 0, 'limit'),
                                (b'Content-Length: -2\r\n\r\n{}', 0, 'no number'),
                                (b'Content-Length: 1\r\n\r\n{"a":1}', 0, 'no object'),
                                (b'Content-Length: 6\r\n\r\n{}', 0, 'no object'),
                                (b'Content-Length: 500\r\n\r\n{}', 0, 'shorter'),
                                (b'Type: json\r\n\r\n{"seq":903}', 903, 'no Content-Length')]:
        client.write(message)
        following = client.send('threads')
        assert words in client.response(seq)['message'], message[:60]
        same(len(client.response(following)['body']['threads']), 2)
    requests = [('stackTrace', {'threadId': 3}), ('stackTrace', {'threadId': '1'}),
                ('scopes', {}), ('scopes', {'frameId': 2**62}),
                ('variables', {'variablesReference': 77}),
                ('readMemory', {'memoryReference': 'x', 'count': 1}),
                ('readMemory', {'memoryReference': '0', 'count': 2**40}), ('nonsense', {})]
    for command, arguments in requests:
        assert client.refusal(command, **arguments)
    client.close()


def process():
    with subprocess.Popen(['./prog', 'wait'], stdout=subprocess.PIPE) as program:
        try:
            program.stdout.readline()
            client = start()
            stop = client.attach(pid=str(program.pid))
            same(stop['reason'], 'pause')
            frames = client.frames(stop['threadId'])
            frame = next(frame for frame in frames if frame['name'] == 'store')
            same(client.children(scopes(client, frame)['Arguments'])['waits']['value'], 'true')
            client.close()
            assert 'TracerPid:\t0\n' in open(f'/proc/{program.pid}/status').read()
            assert program.poll() is None
        finally:
            program.kill()


globals()[sys.argv[2]]()
