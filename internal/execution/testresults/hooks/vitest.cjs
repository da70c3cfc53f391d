// Reads Vitest from what it tells its reporters. A reporter given on the command line would displace the user's.
'use strict';
const Module = require('module');

const statuses = { pass: 'passed', fail: 'failed' };

// Vitest does not export its class in every version, so the module that declares it is made to hand it over.
function handOver(url, loaded) {
  if (!url.includes('/vitest/dist/') || !/^class Vitest \{/m.test(loaded.source ?? '')) return loaded;
  return { ...loaded, source: `${loaded.source}\nglobalThis[Symbol.for('wheelhouse.vitest')]?.(Vitest);` };
}

// Records a task's tests, and returns whether it has failed in a way that none of them accounts for.
function record(run, file, task, titles) {
  const errors = task.result?.errors ?? [];
  if (task.tasks) {
    const broken = task.tasks.map((child) => record(run, file, child, [...titles, child.name]));
    return errors.length > 0 || broken.includes(true);
  }
  const status = statuses[task.result?.state] ?? 'skipped';
  // A message abbreviates the values, and each retry repeats the errors.
  const failure = [...new Set(errors.map((error) => [error.name, error.message, error.actual, error.expected].join('\n')))].join('\n');
  run.record({ project: file.projectName, file: file.filepath, titles, status, failure });
  return false;
}

function attach(run, { prototype }) {
  const { report, runFiles } = prototype;
  let running = false;

  prototype.runFiles = async function (specifications, ...rest) {
    const wanted = specifications.filter((one) => run.wants(one.moduleId ?? one[1]));
    if (run.filtered && wanted.length === 0) return { testModules: [], unhandledErrors: [] };
    for (const config of [this.config, ...this.projects.map((project) => project.config)]) {
      if (run.keepGoing) config.bail = 0;
      if (run.filtered) config.testNamePattern = new RegExp(run.fullNamePattern());
    }
    // Thresholds are otherwise not checked once a test has failed.
    for (const coverage of [this.config.coverage, this.coverageProvider?.options]) {
      if (run.keepGoing && coverage) coverage.reportOnFailure = true;
      if (run.filtered && coverage) coverage.thresholds = undefined;
    }
    running = true;
    return runFiles.call(this, wanted, ...rest);
  };

  prototype.report = function (event, ...rest) {
    if (event === 'onInit') run.start('vitest');
    if (running && (event === 'onTestRunEnd' || event === 'onFinished')) {
      running = false;
      const files = this.state.getFiles();
      const broken = files.map((file) => record(run, file, file, [])).includes(true);
      const unhandled = this.state.getUnhandledErrors().length > 0 && !this.config.dangerouslyIgnoreUnhandledErrors;
      const testFailed = files.some((file) => file.result?.state === 'fail');
      // Reporters, coverage and teardown come later, and set the exit code again if they fail.
      if (run.keepGoing && testFailed && !broken && !unhandled && !this.isCancelling) process.exitCode = 0;
    }
    return report.call(this, event, ...rest);
  };
}

module.exports = (run) => {
  globalThis[Symbol.for('wheelhouse.vitest')] = (Vitest) => attach(run, Vitest);
  // register is deprecated from Node 25, and registerHooks is missing or unreliable before it.
  if (parseInt(process.versions.node, 10) >= 25) {
    Module.registerHooks({ load: (url, context, next) => handOver(url, next(url, context)) });
    return;
  }
  const loader = `${handOver}\nexport const load = async (url, context, next) => handOver(url, await next(url, context));`;
  Module.register?.(`data:text/javascript,${encodeURIComponent(loader)}`);
};
