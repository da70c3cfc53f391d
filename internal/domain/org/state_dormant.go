package org

import v1 "wheelhouse/gen/wheelhouse/v1"

// Wake ends the org's dormancy, and any pause of the whole org. The caller clears the flag in the org's head.
func (d *Decision) Wake() {
	d.Dormant = false
	d.emit(&v1.WorkResumed{Scope: new(v1.Scope)})
}
