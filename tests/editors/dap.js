// dap.js FASTBT PROGRAM CORE: opens a core with VS Code's client for testing adapters. Prints the
// stop, the frames that are not dimmed, and the end of the vector in the first of them.
const { DebugClient } = require('@vscode/debugadapter-testsupport');

async function main([fastbt, program, coreFile]) {
    const client = new DebugClient(fastbt, '--interpreter=dap', 'fastbt');
    await client.start();
    const [stop] = await Promise.all([
        client.waitForEvent('stopped', 60000),
        client.waitForEvent('initialized', 60000).then(() => client.configurationDoneRequest()),
        client.initializeRequest().then(() => client.attachRequest({ program, coreFile })),
    ]);
    const { threadId } = stop.body;
    console.log((await client.exceptionInfoRequest({ threadId })).body.description);
    const stack = (await client.stackTraceRequest({ threadId })).body.stackFrames;
    const own = stack.filter((frame) => frame.presentationHint !== 'subtle');
    console.log(own.map((frame) => frame.name).join(' '));
    const children = async ({ variablesReference }, page) =>
        (await client.variablesRequest({ variablesReference, ...page })).body.variables;
    const { scopes } = (await client.scopesRequest({ frameId: own[0].id })).body;
    const [points] = await children(scopes.find((scope) => scope.name === 'Arguments'));
    const page = { filter: 'indexed', start: points.indexedVariables - 2, count: 2 };
    for (const element of await children(points, page))
        console.log(`${element.name} = ${element.value}`);
    await client.stop();
}

main(process.argv.slice(2)).catch((error) => {
    console.error(error);
    process.exit(1);
});
