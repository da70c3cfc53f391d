//go:build chaos && linux

package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/anishathalye/porcupine"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// operation is a call on a role, whose description serves as a register. Its times span all its tries.
type operation struct {
	Verb, Role string
	// Value is what was written or read. An absent role reads as empty.
	Value string
	// Refused is set if a creation found the role there.
	Refused      bool
	Call, Return int64
}

// contend has clients read and write two roles, and race to create others, through both hubs at once.
func (l *load) contend(org string) {
	for i, name := range []string{"cy", "dot", "elsa", "flynn"} {
		random := rand.New(rand.NewPCG(l.seed, uint64(i+1)))
		l.every(0, org, name, func(c *caller, n int) {
			// They all act on the same beat, or calls would seldom overlap.
			const beat = 400 * time.Millisecond
			c.sleep(time.Until(time.Now().Truncate(beat).Add(beat)))
			op := operation{Verb: "update", Role: fmt.Sprint("register-", random.IntN(2)), Value: fmt.Sprint(name, "-", n)}
			if random.IntN(4) == 0 {
				op.Verb = "create"
				op.Role = fmt.Sprint("prize-", int(time.Since(c.began)/(4*beat)))
			}
			if random.IntN(3) > 0 {
				c.operate(op)
			}
			c.operate(operation{Verb: "get", Role: op.Role})
		})
	}
}

func (c *caller) operate(op operation) {
	op.Call = int64(time.Since(c.began))
	role := &v1.Role{Name: op.Role, Description: op.Value}
	if c.do(op.Verb+"-"+op.Value, func(ctx context.Context, api *client.Client) (err error) {
		switch op.Verb {
		case "create":
			_, err = api.Charts.CreateRole(ctx, &v1.CreateRoleRequest{Org: c.org, Role: role})
			op.Refused = connect.CodeOf(err) == connect.CodeAlreadyExists
			if op.Refused {
				return nil
			}
		case "update":
			_, err = api.Charts.UpdateRole(ctx, &v1.UpdateRoleRequest{Org: c.org, Role: role, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"description"}}})
		default:
			var reply *v1.GetRoleResponse
			reply, err = api.Charts.GetRole(ctx, &v1.GetRoleRequest{Org: c.org, Name: op.Role})
			op.Value = reply.GetRole().GetDescription()
			if connect.CodeOf(err) == connect.CodeNotFound {
				return nil
			}
		}
		return err
	}) {
		op.Return = int64(time.Since(c.began))
		c.record(c.org, func(e *evidence) { e.History = append(e.History, op) })
	}
}

// linearizable asks porcupine for one order of each role's operations that agrees with their times and their answers.
func linearizable(e *evidence, report reportFunc) {
	byRole := map[string][]porcupine.Operation{}
	for _, op := range e.History {
		byRole[op.Role] = append(byRole[op.Role], porcupine.Operation{Input: op, Call: op.Call, Return: op.Return})
	}
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		model := porcupine.Model{
			Init: func() any { return map[string]string{"register-0": "unset", "register-1": "unset"}[role] },
			Step: func(state, input, _ any) (bool, any) {
				switch op := input.(operation); {
				case op.Verb == "get":
					return op.Value == state, state
				case op.Refused:
					return state != "", state
				default:
					return (op.Verb == "create") == (state == ""), op.Value
				}
			},
		}
		if result := porcupine.CheckOperationsTimeout(model, byRole[role], patience); result != porcupine.Ok {
			report("the history of the role %s, %d operations, is %s", role, len(byRole[role]), result)
		}
	}
}
