// Package proof runs a task's check and its pod's gate, and says what they prove of some work.
//
// The evidence is by test wherever a runner's results can be read. It is gathered in this order:
//
//  1. On the base, the gate shows which tests pass, always fail or vary, and the check shows whether a later pass means anything.
//  2. On the result, the check must pass, and the gate may fail only in the base's known failures. A test that fails is run again.
//  3. If the work touches tests or their settings, both steps run on the result once more, with the base's version of those.
//
// Work is proven if the check, or a gate that was to be mended, goes from red to green without the help of the work's own tests, and
// no test of the base's has changed. Anything else that passes needs a second party.
package proof
