package wire

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

// maxSocketPathBytes is the room in a socket's address on macOS, which has least.
const maxSocketPathBytes = 103

// SocketPath returns the socket of a data directory. It lies inside, so every
// spelling of the directory's path leads to it, whatever the environment.
func SocketPath(dir string) string { return filepath.Join(dir, "run", "socket") }

// Socket is a listener whose file stays until Remove.
type Socket struct {
	net.Listener
	path string
	file fs.FileInfo
}

// Remove takes the file away, and comes before Close. If the directory has been deleted
// and made again, the file there is another process's, and stays.
func (s *Socket) Remove() error {
	now, err := os.Lstat(s.path)
	if err == nil && os.SameFile(now, s.file) {
		err = os.Remove(s.path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Listen binds a socket of a data directory. The caller holds the lock that guards
// it, so a file that is there already is a dead process's. The caller removes the
// socket before it gives up the lock.
func Listen(path string) (*Socket, error) {
	// A socket is born with the umask's mode: its directory keeps it private.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := byShortPath(path, func(short string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: short})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	file, err := os.Lstat(path)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return &Socket{Listener: listener, path: path, file: file}, nil
}

// SocketTransport reaches whichever process owns a data directory at the time
// of each request.
func SocketTransport(dir string) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return Dial(ctx, SocketPath(dir)) },
		// Connecting is cheap here, and a dial that fails proves that nothing was
		// sent, where a kept connection to an owner that has gone leaves a doubt.
		DisableKeepAlives: true,
	}
}

// Dial connects to a socket of a data directory.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	return byShortPath(path, func(short string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", short)
	})
}

// byShortPath calls use with a name for path that fits a socket's address. A
// long path is reached through a private symlink that lasts for the call.
func byShortPath[T any](path string, use func(short string) (T, error)) (none T, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return none, err
	}
	if len(path) <= maxSocketPathBytes {
		return use(path)
	}
	// $TMPDIR may be long itself.
	temp, err := os.MkdirTemp("/tmp", "memrt-")
	if err != nil {
		return none, fmt.Errorf("making a short name for %s: %w", path, err)
	}
	defer os.RemoveAll(temp)
	link := filepath.Join(temp, "run")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, fmt.Errorf("making a short name for %s: %w", path, err)
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
