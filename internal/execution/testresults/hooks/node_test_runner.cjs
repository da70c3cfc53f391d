// Reads `node --test` from the events that it gives to reporters. A further reporter would displace the default one.
'use strict';
const { ChildProcess } = require('child_process');
const path = require('path');
const { Readable } = require('stream');
const { fileURLToPath } = require('url');
const { inspect } = require('util');
const { DefaultDeserializer } = require('v8');

// Node reports these faults only as diagnostics.
const faultOutsideTests = /^Error: .*(generated asynchronous activity|coverage does not meet threshold)/s;

function describe(error) {
  if (error.failureType === 'subtestsFailed') return 'a subtest failed';
  const cause = error.cause ?? error;
  if (typeof cause.message !== 'string') return inspect(cause);
  const values = 'actual' in cause ? inspect([cause.actual, cause.expected], { depth: 20, maxArrayLength: null }) : '';
  return `${cause.name}: ${cause.message}\n${values}`;
}

module.exports = (run) => {
  run.start('node');
  let testFailed = false;
  let broken = false;

  // An event names the file that called test(), which may be a helper. This has the file whose process sent it.
  const senders = new WeakMap();
  let sender;
  const readValue = DefaultDeserializer.prototype.readValue;
  DefaultDeserializer.prototype.readValue = function () {
    const event = readValue.call(this);
    if (sender && event?.data) senders.set(event.data, sender);
    return event;
  };

  const spawn = ChildProcess.prototype.spawn;
  ChildProcess.prototype.spawn = function (options) {
    if (!options.envPairs?.includes('NODE_TEST_CONTEXT=child-v8')) return spawn.call(this, options);
    const file = path.resolve(options.args.at(-1));
    if (!run.wants(file)) Object.assign(options, { file: '/bin/sh', args: ['sh', '-c', ':'] });
    else if (run.filtered) options.args.splice(1, 0, `--test-name-pattern=${run.titlePattern()}`);
    const spawned = spawn.call(this, options);
    this.stdout?.on('data', () => (sender = file));
    // Once a test of a file has failed, Node does not say how its process ended.
    this.on('exit', (code) => (broken ||= code !== 0 && code !== 1));
    return spawned;
  };

  const titles = [];
  let unfinished = 0;
  function finish(data, passed) {
    const error = data.details?.error;
    const place = data.file?.startsWith('file:') ? fileURLToPath(data.file) : data.file;
    const isFile = !senders.has(data) && (sender !== undefined || !place || path.resolve(data.name) === place);
    const isSkipped = Boolean(data.skip || data.todo) || data.skip === '' || data.todo === '';
    if (isFile || data.details?.type === 'suite' || place === path.resolve(data.name)) {
      broken ||= !passed && !isSkipped && error?.failureType !== 'subtestsFailed';
      return;
    }
    const test = { file: senders.get(data) ?? place, titles: [...titles.slice(0, data.nesting), data.name] };
    if (isSkipped) return run.record({ ...test, status: 'skipped' });
    if (passed) return run.record({ ...test, status: 'passed' });
    testFailed = true;
    run.record({ ...test, status: 'failed', failure: describe(error) });
  }

  const emit = Readable.prototype.emit;
  Readable.prototype.emit = function (type, data) {
    switch (type) {
      case 'test:enqueue':
        if (senders.has(data) && data.nesting === 0) unfinished++;
        break;
      case 'test:start':
        titles[data.nesting] = data.name;
        break;
      case 'test:pass':
      case 'test:fail':
        if (senders.has(data) && data.nesting === 0) unfinished--;
        finish(data, type === 'test:pass');
        break;
      case 'test:diagnostic':
        broken ||= faultOutsideTests.test(data.message);
    }
    return emit.apply(this, arguments);
  };

  process.on('exit', (code) => {
    if (run.keepGoing && code === 1 && testFailed && !broken && (unfinished <= 0 || run.filtered)) process.exitCode = 0;
  });
};
