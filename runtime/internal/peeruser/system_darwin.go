package peeruser

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The calls of proc_info, which is what libproc uses, and what they fill in.
const (
	callProcess, flavorDescriptors = 2, 1 // proc_pidinfo, PROC_PIDLISTFDS
	callDescriptor, flavorSocket   = 3, 3 // proc_pidfdinfo, PROC_PIDFDSOCKETINFO

	descriptorBytes  = 8 // struct proc_fdinfo: a number and a type
	descriptorSocket = 2
	// infoRoomBytes is more than a struct socket_fdinfo, in case that grows.
	infoRoomBytes = 2048
)

// userOf reads the list of all sockets. macOS 27 leaves other processes' sockets
// out of it for a program that is signed ad hoc, as Go's are. A process may still
// look into those of its own user.
func userOf(socket ends) (int, error) {
	if list, err := unix.SysctlRaw("net.inet.tcp.pcblist_n"); err == nil {
		if uid, err := searchList(list, socket); err == nil {
			return uid, nil
		}
	}
	uid := os.Geteuid()
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.uid", uid)
	if err != nil {
		return 0, fmt.Errorf("listing this user's processes: %w", err)
	}
	for i := range processes {
		if holds(int(processes[i].Proc.P_pid), socket) {
			return uid, nil
		}
	}
	return 0, errNotFound
}

func holds(pid int, socket ends) bool {
	descriptors := make([]byte, procInfo(callProcess, pid, flavorDescriptors, 0, nil))
	descriptors = descriptors[:min(len(descriptors), procInfo(callProcess, pid, flavorDescriptors, 0, descriptors))]
	info := make([]byte, infoRoomBytes)
	for descriptor := range slices.Chunk(descriptors, descriptorBytes) {
		if len(descriptor) < descriptorBytes || number(descriptor, 4) != descriptorSocket {
			continue
		}
		n := procInfo(callDescriptor, pid, flavorSocket, number(descriptor, 0), info)
		if describes(info[:n], socket) {
			return true
		}
	}
	return false
}

// procInfo returns the bytes that it filled in, or with no buffer those that it
// needs. It returns 0 for a process or a descriptor that has gone.
func procInfo(call, pid, flavor, argument int, buffer []byte) int {
	n, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavor), uintptr(argument),
		uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)))
	if errno != 0 {
		return 0
	}
	return int(n)
}
