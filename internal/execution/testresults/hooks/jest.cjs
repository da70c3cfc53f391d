// Reads Jest by adding a reporter to its scheduler. One given on the command line would displace the user's.
'use strict';

const statuses = { passed: 'passed', failed: 'failed' };

function reporter(run) {
  return {
    onTestFileResult(file, { testResults }) {
      for (const test of testResults) {
        run.record({
          project: file.context.config.displayName?.name,
          file: file.path,
          titles: [...test.ancestorTitles, test.title],
          status: statuses[test.status] ?? 'skipped',
          failure: test.failureMessages.join('\n'),
        });
      }
    },
  };
}

function onlyTestsFailed(results, scheduler) {
  const { snapshot } = results;
  const obsoleteSnapshots = snapshot.failure && (snapshot.unchecked || snapshot.filesRemoved);
  return !results.numRuntimeErrorTestSuites && !results.wasInterrupted && !obsoleteSnapshots && !scheduler._dispatcher.hasErrors();
}

module.exports = async (run, core) => {
  // Before version 27, Jest does not export its scheduler, and is not read.
  if (!core.createTestScheduler) return;
  const scheduler = Object.getPrototypeOf(await core.createTestScheduler({ reporters: [] }, {}, {}));
  const scheduleTests = scheduler.scheduleTests;
  scheduler.scheduleTests = async function (files, watcher) {
    run.start('jest');
    this.addReporter(reporter(run));
    if (run.keepGoing) this._globalConfig = { ...this._globalConfig, bail: 0 };
    if (run.filtered) Object.assign(this._globalConfig, { testNamePattern: run.fullNamePattern(), collectCoverage: false });
    const results = await scheduleTests.call(this, files.filter((file) => run.wants(file.path)), watcher);
    if (run.keepGoing && (run.filtered ? !results.numRuntimeErrorTestSuites : onlyTestsFailed(results, this))) results.success = true;
    return results;
  };
};
