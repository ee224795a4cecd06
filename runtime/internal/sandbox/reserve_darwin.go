package sandbox

import "golang.org/x/sys/unix"

// reserve takes the disk's room for a part of a file, which begins at its end.
func reserve(fd, _, size int) error {
	room := unix.Fstore_t{Flags: unix.F_ALLOCATEALL, Posmode: unix.F_PEOFPOSMODE, Length: int64(size)}
	return unix.FcntlFstore(uintptr(fd), unix.F_PREALLOCATE, &room)
}
