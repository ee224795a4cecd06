package peeruser

import (
	"encoding/binary"
	"net/netip"
)

// The records of the sysctl net.inet.tcp.pcblist_n, as get_pcblist_n of XNU's
// bsd/netinet/in_pcblist.c writes them. Their structs are packed to 4 bytes.
const (
	listHeadBytes = 24 // struct xinpgen, which also ends the list

	kindSocket    = 0x01 // struct xsocket_n
	kindAddresses = 0x10 // struct xinpcb_n
	kindTCP       = 0x20 // struct xtcpcb_n

	listRemotePortAt, listLocalPortAt = 16, 18
	listFamilyAt, listAddressesAt     = 44, 48
	listProtocolAt, listUserAt        = 36, 64
	listStateAt                       = 36
)

// The offsets in a struct socket_fdinfo of XNU's bsd/sys/proc_info.h.
const (
	infoKindAt                        = 256
	infoRemotePortAt, infoLocalPortAt = 264, 268
	infoFamilyAt, infoAddressesAt     = 288, 296
	infoStateAt                       = 344

	infoKindTCP = 2
)

const (
	xnuEstablished = 4
	xnuIPv4        = 0x1
	// addressesBytes holds the remote address and then the local one.
	addressesBytes = 32
)

// searchList finds a socket's user in the list. Each socket is a run of records,
// from its addresses to its TCP state. A record begins with its length and its
// kind, and is padded to 8 bytes.
func searchList(list []byte, socket ends) (int, error) {
	if len(list) < listHeadBytes || number(list, 0) != listHeadBytes {
		return 0, errLayout
	}
	matched, uid := false, -1
	for rest := list[listHeadBytes:]; len(rest) > listHeadBytes; {
		length := number(rest, 0)
		if length < 8 || length > len(rest) {
			return 0, errLayout
		}
		record := rest[:length]
		rest = rest[min((length+7)&^7, len(rest)):]
		switch kind := number(record, 4); {
		case kind == kindAddresses && length >= listAddressesAt+addressesBytes:
			matched = socket == xnuEnds(record[listFamilyAt], record[listAddressesAt:], record[listLocalPortAt:], record[listRemotePortAt:])
			uid = -1
		case kind == kindSocket && length >= listUserAt+4:
			// A record with no socket behind it is all zeros, and so would be root's.
			if protocol := number(record, listProtocolAt); protocol != 0 {
				uid = number(record, listUserAt)
			}
		case kind == kindTCP && length >= listStateAt+4:
			if matched && uid >= 0 && number(record, listStateAt) == xnuEstablished {
				return uid, nil
			}
		case kind == kindAddresses, kind == kindSocket, kind == kindTCP:
			return 0, errLayout
		}
	}
	return 0, errNotFound
}

// describes reports whether a struct socket_fdinfo is that of a socket, established.
func describes(info []byte, socket ends) bool {
	return len(info) >= infoStateAt+4 && number(info, infoKindAt) == infoKindTCP && number(info, infoStateAt) == xnuEstablished &&
		socket == xnuEnds(info[infoFamilyAt], info[infoAddressesAt:], info[infoLocalPortAt:], info[infoRemotePortAt:])
}

// xnuEnds reads two addresses of 16 bytes, whose last four hold one of IPv4.
func xnuEnds(family byte, addresses, localPort, remotePort []byte) ends {
	end := func(raw, port []byte) netip.AddrPort {
		if family&xnuIPv4 != 0 {
			raw = raw[12:]
		}
		address, _ := netip.AddrFromSlice(raw)
		return netip.AddrPortFrom(address, binary.BigEndian.Uint16(port))
	}
	return newEnds(end(addresses[16:addressesBytes], localPort), end(addresses[:16], remotePort))
}

// number reads 32 bits in the byte order of every Mac that Go runs on.
func number(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }
