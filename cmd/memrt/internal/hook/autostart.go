package hook

import (
	"os"
	"syscall"
	"time"

	"github.com/memrt/memrt/internal/unixpath"
)

const (
	// DaemonCommand is the hidden command that a hook starts.
	DaemonCommand = "hook-daemon"
	// daemonLog is in the spool's directory, and holds only the last daemon's errors.
	daemonLog = "daemon.log"
	// failedFile is there while the last daemon's failure is the reason not to start another.
	failedFile = "failed"
	retryAfter = time.Minute
	// startLockDescriptor is where the daemon finds the lock that it inherits.
	startLockDescriptor = 3
)

// Autostart starts a process that drains the spool, unless one does, one is on its
// way, or the user has forbidden it. It does not wait for it.
func (t Target) Autostart() {
	if os.Getenv("MEMRT_AUTOSTART") == "0" || t.IsKafkaCache() {
		return
	}
	lock := t.Spool().Start()
	if lock == nil {
		return
	}
	defer lock.Close()
	if failed, err := os.Stat(unixpath.Join(t.Spool().Dir(), failedFile)); err == nil && time.Since(failed.ModTime()).Abs() < retryAfter {
		return
	}
	if err := t.spawn(lock); err != nil {
		t.DaemonFailed(err)
	}
}

// IsKafkaCache reports whether the target's log is in Kafka, which leaves a notice
// where a local log would be, or is set to be. Only serve can open that.
func (t Target) IsKafkaCache() bool {
	info, err := os.Stat(unixpath.Join(t.Data, "log"))
	return t.Server == "" && (err == nil && !info.IsDir() || err != nil && t.kafkaLog)
}

// spawn gives the daemon none of the host's pipes, or the host would wait for it.
func (t Target) spawn(lock *os.File) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	data, err := unixpath.Abs(t.Data)
	if err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	log, err := os.OpenFile(unixpath.Join(t.Spool().Dir(), daemonLog), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	if t.CAFile != "" {
		t.CAFile, _ = unixpath.Abs(t.CAFile)
	}
	for name, value := range map[string]string{"MEMRT_DATA": data, "MEMRT_SERVER": t.Server, "MEMRT_CA_FILE": t.CAFile, "MEMRT_CONFIG": t.config} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	_, err = syscall.ForkExec(binary, []string{binary, DaemonCommand}, &syscall.ProcAttr{
		Dir: "/", Env: os.Environ(), Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{null.Fd(), null.Fd(), log.Fd(), startLockDescriptor: lock.Fd()},
	})
	return err
}

// KeepStartLock keeps the daemon's own children from inheriting its lock, which
// would then outlive it.
func KeepStartLock() { syscall.CloseOnExec(startLockDescriptor) }

// DaemonFailed counts a daemon that could not run, and holds off the next one.
func (t Target) DaemonFailed(err error) {
	t.Report(FaultAutostart, Cause(err))
	_ = os.WriteFile(unixpath.Join(t.Spool().Dir(), failedFile), nil, 0o600) // At worst the next hook tries again.
}
