package kernel

import "golang.org/x/sys/cpu"

// available lists what this CPU can run, the fastest last.
func available() []loops {
	all := []loops{portable}
	if !cpu.X86.HasAVX2 {
		return all
	}
	all = append(all, loops{"avx2", dot8AVX2, dot10AVX2, byFour(distancesAVX2), belowAVX2, prefetch, sidesAVX2})
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VPOPCNTDQ {
		all = append(all, loops{"avx512", dot8AVX2, dot10AVX2, byFour(distancesAVX512), belowAVX2, prefetch, sidesAVX2})
	}
	return all
}

// byFour completes a loop that takes a positive multiple of four rows.
func byFour(loop distanceLoop) distanceLoop {
	return func(distances []uint16, query, mask, rows []byte) {
		whole := len(distances) &^ 3
		if whole > 0 {
			loop(distances[:whole], query, mask, rows)
		}
		distancesPortable(distances[whole:], query, mask, rows[whole*len(query):])
	}
}

func belowAVX2(distances []uint16, bound uint16) uint64 {
	if len(distances) < 64 {
		return belowPortable(distances, bound)
	}
	return below64AVX2((*[64]uint16)(distances), bound)
}

//go:noescape
func below64AVX2(distances *[64]uint16, bound uint16) uint64

//go:noescape
func distancesAVX2(distances []uint16, query, mask, rows []byte)

//go:noescape
func distancesAVX512(distances []uint16, query, mask, rows []byte)

//go:noescape
func dot8AVX2(query, row []byte) int32

//go:noescape
func dot10AVX2(query, row []byte) int32

//go:noescape
func prefetch(row []byte)

//go:noescape
func sidesAVX2(to, row, limits []byte)
