package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// takeUser are the commands outside groupMemory that can be pointed at a user's space.
var takeUser = []string{
	"authority", "export", "import", "mcp", "plugin dead-letters", "plugin diff", "plugin dismiss", "plugin inspect", "plugin logs",
	"plugin retry", "plugin skip", "receipts", "retention list", "retention run", "status", "sync",
}

// enterUser has a command's calls work in the space that --user names. It refuses one that would ignore that.
func (a *app) enterUser(cmd *cobra.Command) error {
	if a.user == "" {
		return nil
	}
	path := strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
	listed := slices.ContainsFunc(takeUser, func(name string) bool { return strings.HasPrefix(path+" ", name+" ") })
	top, _, _ := cmd.Root().Find(strings.Fields(path)[:1]) // It is the command, or above it.
	if !listed && (top.GroupID != groupMemory || top.Annotations[ownStore] != "") {
		return usagef("%s is not about one user, and takes no --user", path)
	}
	cmd.SetContext(runtime.WithUser(cmd.Context(), a.user))
	return nil
}

func newUsers(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "users",
		Short: "List the tenant's users",
		Long: `List the users that an application has memories of. With --user, other commands
work on one user's memory.`,
		Example: `  memrt users
  memrt recall "allergies" --user ana
  memrt forget --all --user ana`,
		Annotations: annotations(readsStore),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd.Context(), a, allUsers, runtime.UsersRequest{Tenant: a.tenant, Limit: 1000}, printUsers)
		},
	}
}

func allUsers(memory owner.Memory, ctx context.Context, request runtime.UsersRequest) (runtime.Users, error) { //nolint:revive // As a method expression.
	all := runtime.Users{Users: []runtime.User{}}
	for {
		page, err := memory.Users(ctx, request)
		all.Users, request.Cursor = append(all.Users, page.Users...), page.Cursor
		if err != nil || page.Cursor == "" {
			slices.SortFunc(all.Users, func(a, b runtime.User) int { return strings.Compare(a.UserID, b.UserID) })
			return all, err
		}
	}
}

func printUsers(p *printer, list runtime.Users) {
	if len(list.Users) == 0 {
		p.linef("No user has memories. An application adds them with POST /api/v1/memories.")
		return
	}
	var rows [][]any
	for _, user := range list.Users {
		rows = append(rows, []any{accent(user.UserID), user.Events, moment(user.CreatedAt)})
	}
	p.table([]string{"USER", "EVENTS", "SINCE"}, rows)
}
