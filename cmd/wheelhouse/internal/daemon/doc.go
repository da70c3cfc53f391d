// Package daemon runs the local platform in the background: it starts it, stops it and reads its log.
package daemon
