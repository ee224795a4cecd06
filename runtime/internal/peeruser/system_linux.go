package peeruser

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The sizes and offsets of linux/inet_diag.h.
const (
	diagRequestBytes = 56 // struct inet_diag_req_v2
	diagReplyBytes   = 72 // struct inet_diag_msg
	diagStateAt      = 1
	diagUserAt       = 64
	diagInodeAt      = 68

	linuxEstablished = 1
)

// userOf asks for the one socket. Reading the table of all of them is slower,
// and is for where netlink is shut off or has no such socket to show.
func userOf(socket ends) (int, error) {
	uid, err := askNetlink(socket)
	if err != nil {
		uid, err = searchProc(socket)
	}
	if err == nil && standsForUnmapped(uid) {
		return 0, errors.New("its user has no id in this user namespace")
	}
	return uid, err
}

// isHeld reports whether a socket's uid means anything. One that its process has
// closed has no inode, and may be reported as root's.
func isHeld(state, inode uint64) bool { return state == linuxEstablished && inode != 0 }

func askNetlink(socket ends) (int, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	if err := unix.Sendto(fd, diagRequest(socket), 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return 0, err
	}
	// The kernel has answered by the time that the send returns.
	buffer := make([]byte, 1024)
	n, from, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT)
	if err != nil {
		return 0, err
	}
	messages, err := syscall.ParseNetlinkMessage(buffer[:n])
	if sender, ok := from.(*unix.SockaddrNetlink); err != nil || !ok || sender.Pid != 0 || len(messages) != 1 {
		return 0, errLayout
	}
	reply := messages[0].Data
	if messages[0].Header.Type != unix.SOCK_DIAG_BY_FAMILY || len(reply) < diagReplyBytes ||
		!isHeld(uint64(reply[diagStateAt]), uint64(binary.NativeEndian.Uint32(reply[diagInodeAt:]))) {
		return 0, errNotFound
	}
	return int(binary.NativeEndian.Uint32(reply[diagUserAt:])), nil
}

// diagRequest is a struct nlmsghdr and a struct inet_diag_req_v2.
func diagRequest(socket ends) []byte {
	message := make([]byte, unix.SizeofNlMsghdr+diagRequestBytes)
	binary.NativeEndian.PutUint32(message, uint32(len(message)))
	binary.NativeEndian.PutUint16(message[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(message[6:], unix.NLM_F_REQUEST)

	request := message[unix.SizeofNlMsghdr:]
	request[0], request[1] = unix.AF_INET6, unix.IPPROTO_TCP
	if socket.local.Addr().Is4() {
		request[0] = unix.AF_INET
	}
	binary.NativeEndian.PutUint32(request[4:], 1<<linuxEstablished)
	binary.BigEndian.PutUint16(request[8:], socket.local.Port())
	binary.BigEndian.PutUint16(request[10:], socket.remote.Port())
	copy(request[12:], socket.local.Addr().AsSlice())
	copy(request[28:], socket.remote.Addr().AsSlice())
	binary.NativeEndian.PutUint64(request[48:], ^uint64(0)) // INET_DIAG_NOCOOKIE
	return message
}

// searchProc reads both tables, since an IPv6 socket can connect to an IPv4 address.
func searchProc(socket ends) (int, error) {
	uid, err := searchTable("/proc/net/tcp", socket)
	if !errors.Is(err, errNotFound) {
		return uid, err
	}
	uid, err = searchTable("/proc/net/tcp6", socket)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, errNotFound
	}
	return uid, err
}

func searchTable(path string, socket ends) (int, error) {
	const localField, remoteField, stateField, userField, inodeField = 1, 2, 3, 7, 9
	table, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer table.Close()
	lines := bufio.NewScanner(table)
	for lines.Scan() {
		row := strings.Fields(lines.Text())
		if len(row) <= inodeField || newEnds(procAddress(row[localField]), procAddress(row[remoteField])) != socket {
			continue
		}
		// What is not a number reads as 0, which isHeld refuses.
		state, _ := strconv.ParseUint(row[stateField], 16, 8)
		inode, _ := strconv.ParseUint(row[inodeField], 10, 64)
		if isHeld(state, inode) {
			return strconv.Atoi(row[userField])
		}
	}
	if err := lines.Err(); err != nil {
		return 0, fmt.Errorf("reading %s: %w", path, err)
	}
	return 0, errNotFound
}

// procAddress reads "0100007F:1E35", in which the address is 32-bit words in the
// machine's byte order. Anything else gives an address that no socket has.
func procAddress(text string) netip.AddrPort {
	words, portText, _ := strings.Cut(text, ":")
	var raw []byte
	for ; len(words) >= 8; words = words[8:] {
		word, err := strconv.ParseUint(words[:8], 16, 32)
		if err != nil {
			return netip.AddrPort{}
		}
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(address, uint16(port))
}

// standsForUnmapped reports whether uid is the one that a user namespace shows
// for all the users outside it.
func standsForUnmapped(uid int) bool {
	overflow := "65534"
	if set, err := os.ReadFile("/proc/sys/kernel/overflowuid"); err == nil {
		overflow = strings.TrimSpace(string(set))
	}
	if strconv.Itoa(uid) != overflow {
		return false
	}
	mapped, _ := os.ReadFile("/proc/self/uid_map") // Unread, it proves nothing.
	return strings.Join(strings.Fields(string(mapped)), " ") != "0 0 4294967295"
}
