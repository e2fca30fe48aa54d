"""Asks about the frames, blocks, symbols, threads and objfiles of script_frames.cc."""
import gdb


def symbol(found):
    return found and (found.name, found.linkage_name, str(found), str(found.type),
                      found.addr_class, found.line, found.symtab.filename, found.is_argument,
                      found.is_constant, found.is_function, found.is_variable, found.needs_frame)


def line(place):
    return place.symtab and place.symtab.filename, place.line, place.pc, place.last, str(place)


def frames():
    frame = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def blocks(block):
    while block:
        names = not (block.is_static or block.is_global) and [each.name for each in block]
        yield block.start, block.end, str(block.function), block.is_static, block.is_global, names
        block = block.superblock


def number(name):
    return int(gdb.parse_and_eval(f"(long) &{name}"))


inlined, method, static, in_c, main = frames()
inferior, thread = gdb.selected_inferior(), gdb.selected_thread()
architecture = main.architecture()
program, table = gdb.lookup_objfile("prog"), main.find_sal().symtab.linetable()
visible = gdb.lookup_symbol
in_globals, in_statics = gdb.lookup_global_symbol, gdb.lookup_static_symbol
TAGS = gdb.SYMBOL_STRUCT_DOMAIN

QUESTIONS = r"""
[(f.name(), f.type(), f.level(), f.pc(), f.unwind_stop_reason(), f.language(), str(f)) for f in frames()]
[line(f.find_sal()) for f in frames()]
[symbol(f.function()) for f in frames() if f != inlined], inlined.function().name
[list(blocks(f.block())) for f in frames()]
[symbol(each) for f in (method, static, in_c, main) for each in f.block()]
[symbol(each) for each in method.block().superblock]
str(method.read_var('depth')), str(method.read_var('depth', method.block().superblock)), str(method.read_var('total'))
str(method.read_var('hidden')), str(in_c.read_var('hidden')), str(inlined.read_var('doubled'))
inlined.read_var('width')
method.read_var('quantity')
method.read_var(3)
[str(method.read_register(each)) for each in ('pc', 'sp', 1, next(architecture.registers()))]
method.read_register('nothing')
method.block()['width'].value(method)
method.block()['width'].value()
method.block().superblock['calls'].value()
method.block()['nothing']
method == inlined.older(), method != main, method.newer() == inlined, inlined.newer()
[gdb.frame_stop_reason_string(reason) for reason in range(8)]
visible('quantity', method.block()), visible('nothing'), visible('_start'), visible('generation', domain=TAGS)
[symbol(visible(name)[0]) for name in 'cell generation hidden per_thread shop::red shop::Order shop::Cents'.split()]
[symbol(visible(name)[0]) for name in 'shop::Order::count shop::Order::match shop::twice<int> int shop'.split()]
symbol(visible('total', method.block())[0]), symbol(visible('tally', in_c.block(), TAGS)[0])
[str(visible(name)[0].value()) for name in 'per_thread shop::green main tally'.split()]
visible('shop::Order')[0].value()
[symbol(in_globals(name)) for name in 'main idle say in_c hidden quiet shop::Order shop::Cents shop::red cross'.split()]
[symbol(in_statics(name)) for name in 'quiet generation shop::Order shop::Cents shop::red cross'.split()]
symbol(in_statics('tally', TAGS)), symbol(in_globals('tally'))
sorted(int(each.value()) for each in gdb.lookup_static_symbols('hidden'))
symbol(program.lookup_global_symbol('generation')), symbol(program.lookup_static_symbol('quiet'))
program.lookup_global_symbol('stdout')
sorted(each.name for each in in_c.block().global_block), sorted(each.name for each in in_c.block().static_block)
symbol(in_c.block().static_block['hidden']), in_c.block().global_block.static_block
list(blocks(gdb.block_for_pc(inlined.pc()))), gdb.block_for_pc(0)
line(gdb.find_pc_line(main.pc())), line(gdb.find_pc_line(0))
[(rest, [line(each) for each in all]) for rest, all in map(gdb.decode_line, ['script_frames.c:12', 'in_c if 1', '*main'])]
gdb.decode_line('nothing')
gdb.decode_line('script_frames.c:900')
[(s.fullname(), s.producer, s.objfile is program, s.static_block().start) for s in [in_c.find_sal().symtab]]
sorted(table.source_lines()), table.has_line(1), table.line(1), [(each.line, each.pc) for each in table.line(61)]
gdb.solib_name(main.pc()), gdb.solib_name(number('pause'))
[(each.filename, each.build_id) for each in gdb.objfiles() if not each.owner]
repr(program), repr(inferior), gdb.current_progspace().filename, program.progspace is inferior.progspace
gdb.lookup_objfile(program.build_id, True) is program, gdb.current_objfile()
gdb.lookup_objfile('nothing')
inferior.pid, inferior.was_attached, inferior.connection.type, inferior.architecture() is architecture, architecture.name()
[(each.num, each.ptid, each.is_stopped(), each.handle(), each is thread) for each in inferior.threads()]
inferior.thread_from_handle(main.read_var('thread')).num
[(view.format, view[0], bytes(view)) for view in [inferior.read_memory(in_globals('tally').value().address, 4)]]
inferior.read_memory(0, 4)
inferior.search_memory(number('first'), 32, b'\x65\0'), inferior.search_memory(number('first'), 4, b'zz')
architecture.disassemble(number('in_c'), count=2), gdb.format_address(in_c.pc())
main.select(), gdb.selected_frame() == main, symbol(visible('price')[0])
gdb.execute('set backtrace past-main on'), main.is_valid(), main.older() is not None
inferior.threads()[0].switch(), int(visible('per_thread')[0].value()), [f.unwind_stop_reason() for f in frames()]
main.is_valid()
main.name()
thread.switch(), main.name(), gdb.selected_frame().level()
"""  # noqa: E501

for question in QUESTIONS.strip().splitlines():
    try:
        answer = eval(question)
    except Exception as error:
        answer = f"{type(error).__name__}: {error}"
    print("@", question, "=>", answer)
