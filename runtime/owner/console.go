package owner

import (
	"context"
	"net/netip"
	"os"

	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/server"
)

// OpenDaemon returns the URL of a directory's daemon, if a browser on this machine
// can use it as it is: over plain HTTP, with no token. Otherwise it returns "".
func OpenDaemon(ctx context.Context, dir string) string {
	if os.Getenv("WSL_DISTRO_NAME") != "" {
		return "" // The browser is a program of Windows, and so is not the store's user.
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	socket, err := client.ForDir(dir)
	if err != nil {
		return ""
	}
	defer socket.Close()
	owner, err := socket.Owner(ctx)
	if err != nil || !onLoopback(owner.Address) {
		return ""
	}
	daemon, err := client.New(owner.Address, "")
	if err != nil {
		return ""
	}
	defer daemon.Close()
	// Only a caller that needs no token is told the process.
	if seen, err := daemon.Owner(ctx); err != nil || seen != owner {
		return ""
	}
	return "http://" + owner.Address
}

func onLoopback(address string) bool {
	bound, err := netip.ParseAddrPort(address)
	return err == nil && bound.Addr().IsLoopback()
}

// RelayConsole serves the console for the directory that memory is connected to.
// Whenever the directory has no owner, this process becomes it.
func RelayConsole(dir string, memory Memory) (*server.Relay, error) {
	return server.StartRelay(dir, func(ctx context.Context) error {
		_, err := memory.Activity(ctx) // Any call finds the owner, and this one is cheap.
		return err
	})
}
