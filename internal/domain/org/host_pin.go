package org

import (
	"cmp"
	"slices"
	"time"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

// A pod whose repository is a local path runs on one host. The hub asks the hosts that could take its work to look at the
// path, and the first that finds a repository there is pinned by its claim. After that the pin moves only when an admin
// says so, or when its host is silent and another sees the very same folder.

const (
	// keptMisses is how many hosts that lack a pod's repository are recorded.
	keptMisses = 8
	// probeGrace is how long a probe waits for a host that has the repository, before one that lacks it says so.
	probeGrace = 2 * time.Second
)

// localPath is empty unless the pod has a repository that is a path of a host's.
func (s *State) localPath(pod string) string {
	repo := s.Pods[pod].GetRepo()
	if repo == "" || repo[0] != '/' && repo[0]|0x20 != 'f' { // Every claim comes here, so URLs are seldom parsed.
		return ""
	}
	return useOf(repo, "", "").path
}

// siteOf returns what is known of where a pod's present repository is, or nil.
func (s *State) siteOf(pod string) *statev1.PinState {
	if site := s.Pins[pod]; site != nil && site.Pin.Path == s.localPath(pod) {
		return site
	}
	return nil
}

// placeOf is the same for pods whose work waits for the same hosts.
func (s *State) placeOf(pod string) string {
	return cmp.Or(s.siteOf(pod).GetPin().GetHost(), s.localPath(pod))
}

// fit is how a host stands towards a pod.
type fit int

const (
	unfit fit = iota
	// unsure is for a host that has yet to look at the pod's path, and lacking for one that has found nothing there.
	unsure
	lacking
	// fitOncePinned is for a host whose claim will pin the pod.
	fitOncePinned
	fitting
)

func (s *State) fitOf(host Host, pod string) fit {
	path := s.localPath(pod)
	if path == "" {
		return fitting
	}
	pin := s.siteOf(pod).GetPin()
	elsewhere := pin.GetHost() != "" && pin.Host != host.ID
	switch {
	case !elsewhere && pin.GetFound():
		return fitting
	case elsewhere && pin.Fingerprint == "":
		return unfit
	}
	switch found := host.Find(path); {
	case found == nil:
		return unsure
	case elsewhere && (found.Fingerprint != pin.Fingerprint || s.Uses(pin.Host) && !host.outlives(pin.Host)):
		return unfit
	case found.Problem != "":
		return lacking
	}
	return fitOncePinned
}

func (s *State) fitsAll(host Host, least fit) bool {
	for pod := range s.Pods {
		if s.fitOf(host, pod) < least {
			return false
		}
	}
	return true
}

// taker returns the test of whether a host may take an opening.
func (s *State) taker(host Host, now time.Time) func(opening) bool {
	used := s.Uses(host.ID)
	return func(o opening) bool {
		if !used {
			return false
		}
		fit := s.fitOf(host, o.pod)
		if fit == lacking && o.probe != nil {
			missed := s.siteOf(o.pod).GetMissTime()
			return missed != nil && now.Sub(missed.AsTime()) >= probeGrace
		}
		return fit >= fitOncePinned
	}
}

// newPin returns the pin that a host's claim of a pod's work makes, if any.
func (s *State) newPin(host Host, pod string) *v1.Pin {
	if s.fitOf(host, pod) != fitOncePinned {
		return nil
	}
	path := s.localPath(pod)
	return &v1.Pin{Pod: pod, Path: path, Host: host.ID, Found: true, Fingerprint: cut(host.Find(path).Fingerprint, titleBytes)}
}

// Survey follows a claim. It records where the host lacks a repository, and returns the paths that it
// should look at. Without an event, the org has nothing new for the host before later, unless that is zero.
func (d *Decision) Survey(host Host) (paths []string, later time.Time) {
	if !d.Uses(host.ID) || d.fitsAll(host, fitting) {
		return nil, time.Time{}
	}
	fits := map[string]fit{}
	_, later = d.nextOpening(d.Now, func(o opening) bool {
		fits[o.pod] = d.fitOf(host, o.pod)
		return false
	})
	if len(d.Probes) > 0 {
		later = sooner(later, d.Now.Add(probeGrace/2))
	}
	for _, pod := range names(fits) {
		path, misses := d.localPath(pod), d.siteOf(pod).GetMisses()
		switch isOwn := func(m *v1.RepositoryMissed) bool { return m.Host == host.ID }; {
		case fits[pod] == unsure:
			paths = append(paths, path)
		case fits[pod] == lacking && len(misses) < keptMisses && !slices.ContainsFunc(misses, isOwn):
			d.emit(&v1.RepositoryMissed{Pod: pod, Path: path, Host: host.ID, Problem: cut(host.Find(path).Problem, detailBytes)})
		}
	}
	return paths, later
}

// PinPod moves a pod to one of the known hosts, which runs its work once it has found the repository.
func (d *Decision) PinPod(pod, host string, known []*v1.Host) error {
	if err := d.CheckPod(pod); err != nil {
		return err
	}
	path := d.localPath(pod)
	if path == "" {
		return fault.New(fault.Refused, "pod %s has no local path for a repository, so any host can take its work and it needs no pin", pod)
	}
	usable := map[string]bool{}
	for _, h := range known {
		if d.Uses(h.Id) {
			usable[h.Id] = true
		}
	}
	if _, err := find("worker host", usable, host); err != nil {
		return err
	}
	if d.siteOf(pod).GetPin().GetHost() != host {
		d.emit(&v1.PodPinned{Pin: &v1.Pin{Pod: pod, Path: path, Host: host}})
	}
	return nil
}

const noHost = "the org's work runs only on dedicated hosts, and it has none; `wheelhouse token create --host` makes a token for one"

func (s *State) hasNoHost() bool {
	return isDedicatedOnly(s.Settings) && !slices.ContainsFunc(inOrder(s.Tokens), (*v1.Token).GetHost)
}

// hostWait says which host a pod's work waits for, when nothing else holds it up.
func (s *State) hostWait(pod string) *wait {
	const move = "`wheelhouse host pin %[1]s HOST` moves the pod"
	site := s.siteOf(pod)
	switch host, misses := site.GetPin().GetHost(), site.GetMisses(); {
	case s.hasNoHost():
		return waitFor(noHost)
	case host != "" && !s.Uses(host):
		return waitFor("pod %s is pinned to worker host %s, which the org no longer uses; "+move, pod, host)
	case len(misses) > 0:
		last := misses[len(misses)-1]
		return waitFor("pod %s waits for %s to have its repository; on %s: %s", pod, cmp.Or(host, "a worker host"), last.Host, last.Problem)
	case host != "":
		return turnWait("waiting for worker host %[2]s, which pod %[1]s is pinned to; if that host is gone, "+move, pod, host)
	case isDedicatedOnly(s.Settings):
		return turnWait("waiting for one of the org's dedicated hosts to start it")
	}
	return turnWait("waiting for a worker service to start it")
}

func (f fold) podPinned(p *v1.PodPinned) {
	f.Pins[p.Pin.Pod] = &statev1.PinState{Pin: p.Pin}
	f.retryNow()
}

func (f fold) repositoryMissed(p *v1.RepositoryMissed) {
	site := cmp.Or(f.siteOf(p.Pod), &statev1.PinState{Pin: &v1.Pin{Pod: p.Pod, Path: p.Path}})
	site.Misses, site.MissTime, f.Pins[p.Pod] = append(site.Misses, p), f.event.Time, site
}

func (f fold) pinByClaim(p *v1.ActivationStarted) {
	if p.Pin != nil {
		f.Pins[p.Pin.Pod] = &statev1.PinState{Pin: p.Pin}
	}
}

func (f fold) dropPin(p *v1.PodDeleted) {
	delete(f.Pins, p.Name)
}
