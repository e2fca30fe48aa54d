// cdt.js GDB PROGRAM CORE: opens a core through Eclipse's adapter, which drives GDB by MI, as an
// editor would. Prints the stacks, and the elements of main's vector.
const assert = require('assert');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

async function main([gdb, program, core]) {
    const adapter = require.resolve('cdt-gdb-adapter/dist/debugTargetAdapter.js');
    const client = new DebugClient('node', adapter, 'gdbtarget');
    await client.start();
    await client.initializeRequest();
    const target = { type: 'core', parameters: [core] };
    await client.attachRequest({ gdb, program, target, initCommands: ['-enable-child-counts'] });
    // The adapter always tries to continue here, which gdb too refuses for a core.
    await assert.rejects(client.configurationDoneRequest(), /The program is not being run/);
    const frames = [];
    for (const thread of (await client.threadsRequest()).body.threads) {
        const stack = (await client.stackTraceRequest({ threadId: thread.id })).body.stackFrames;
        console.log(`thread ${thread.id}: ${stack.map((frame) => frame.name).join(' ')}`);
        frames.push(...stack);
    }
    const children = async ({ variablesReference }) =>
        (await client.variablesRequest({ variablesReference })).body.variables;
    const frameId = frames.find((frame) => frame.name === 'main').id;
    const locals = await children((await client.scopesRequest({ frameId })).body.scopes[0]);
    for (const element of await children(locals.find((local) => local.name === 'primes')))
        console.log(`${element.name} = ${element.value}`);
    await client.stop();
}

main(process.argv.slice(2)).catch((error) => {
    console.error(error);
    process.exit(1);
});
