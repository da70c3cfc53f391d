// Package commands lists the groups of `wheelhouse --help`. Each group is a package in this folder, with a file for each
// of its commands.
//
// To add a command, write a function that returns it, made with [cli.HubVerb], [cli.Verb] or [cli.Noun], and list that in
// its group's group.go. No group imports another: what two of them share is a package beside cli. Tests that take
// several groups' commands to one hub are in this package.
package commands

import (
	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/commands/accesscmd"
	"wheelhouse/cmd/wheelhouse/internal/commands/lookingcmd"
	"wheelhouse/cmd/wheelhouse/internal/commands/messagescmd"
	"wheelhouse/cmd/wheelhouse/internal/commands/moneycmd"
	"wheelhouse/cmd/wheelhouse/internal/commands/orgcmd"
	"wheelhouse/cmd/wheelhouse/internal/commands/platformcmd"
	"wheelhouse/cmd/wheelhouse/internal/commands/workcmd"
)

// Groups are all of the program's commands, in the order of the main help.
var Groups = []cli.Group{
	platformcmd.Group,
	workcmd.Group,
	lookingcmd.Group,
	moneycmd.Group,
	orgcmd.Group,
	messagescmd.Group,
	accesscmd.Group,
}
