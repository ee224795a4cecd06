package repository

import "syscall"

// changedNanos returns when a file's inode last changed, which no copy can keep.
func changedNanos(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }
