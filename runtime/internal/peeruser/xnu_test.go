package peeruser

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"testing"
)

// These mirror XNU's structs field by field, so that the parser's offsets are
// checked against the declarations and not against themselves.
type (
	xinpgen struct {
		Len, Count uint32
		Gen, Sogen uint64
	}
	xinpcbN struct {
		Len, Kind            uint32
		Inpp                 uint64
		Fport, Lport         [2]byte
		Ppcb, Gencnt         uint64
		Flags, Flow          uint32
		Vflag, TTL, Proto, _ uint8
		Faddr, Laddr         [16]byte
		Rest                 [24]byte
	}
	xsocketN struct {
		Len, Kind                              uint32
		So                                     uint64
		Type, _                                int16
		Options                                uint32
		Linger, State                          int16
		Pcb                                    uint64
		Protocol, Family                       int32
		Qlen, Incqlen, Qlimit, Timeo, Error, _ int16
		Pgid, Oobmark, UID, LastPid, EPid      uint32
		Rest                                   [28]byte
	}
	xsockbufN struct {
		Len, Kind uint32
		Rest      [24]byte
	}
	xtcpcbN struct {
		Len, Kind uint32
		Segq      uint64
		Dupacks   int32
		Timer     [4]int32
		State     int32
		Rest      [164]byte
	}
	socketFdinfo struct {
		File                   [24]byte
		Stat                   [136]byte
		So, Pcb                uint64
		Type, Protocol, Family int32
		Shorts                 [8]int16
		Oobmark                uint32
		Rcv, Snd               [24]byte
		Kind, _                int32
		Fport, Lport           [4]byte
		Gencnt                 uint64
		Flags, Flow            uint32
		Vflag, TTL, _, _       uint8
		_                      uint32
		Faddr, Laddr           [16]byte
		V4                     [4]byte
		V6                     [12]byte
		State                  int32
		Rest                   [444]byte
	}
)

func pack(structs ...any) (data []byte) {
	for _, s := range structs {
		data, _ = binary.Append(data, binary.LittleEndian, s)
		data = append(data, make([]byte, -len(data)&7)...)
	}
	return data
}

func between(local, remote string) ends {
	return ends{netip.MustParseAddrPort(local), netip.MustParseAddrPort(remote)}
}

func xnuForm(a netip.AddrPort) (vflag uint8, address [16]byte, port [2]byte) {
	raw := a.Addr().AsSlice()
	copy(address[16-len(raw):], raw)
	binary.BigEndian.PutUint16(port[:], a.Port())
	if a.Addr().Is4() {
		return 1, address, port
	}
	return 2, address, port
}

func listed(socket ends, state int32, holder xsocketN) []byte {
	pcb := xinpcbN{Len: 104, Kind: 0x10}
	pcb.Vflag, pcb.Laddr, pcb.Lport = xnuForm(socket.local)
	_, pcb.Faddr, pcb.Fport = xnuForm(socket.remote)
	holder.Len, holder.Kind = 104, 1
	return pack(pcb, holder, xsockbufN{Len: 32, Kind: 2}, xsockbufN{Len: 32, Kind: 4}, xtcpcbN{Len: 204, Kind: 0x20, State: state})
}

func TestTheListOfMacOSNamesAnEstablishedSocketsUser(t *testing.T) {
	const established, timeWait = 4, 10
	user := func(uid uint32) xsocketN { return xsocketN{Protocol: 6, UID: uid} }
	head := pack(xinpgen{Len: 24})
	list := slices.Concat(head,
		listed(between("127.0.0.1:7733", "127.0.0.1:50000"), established, user(501)),
		listed(between("127.0.0.1:50000", "127.0.0.1:80"), established, user(501)),
		listed(between("127.0.0.2:50000", "127.0.0.1:7733"), established, user(503)),
		listed(between("127.0.0.1:50000", "127.0.0.1:7733"), established, user(502)),
		listed(between("[::1]:50000", "[::1]:7733"), established, user(504)),
		listed(between("127.0.0.1:50001", "127.0.0.1:7733"), timeWait, user(501)),
		listed(between("127.0.0.1:50002", "127.0.0.1:7733"), established, xsocketN{}),
		head)
	for socket, want := range map[ends]int{
		between("127.0.0.1:50000", "127.0.0.1:7733"): 502,
		between("127.0.0.2:50000", "127.0.0.1:7733"): 503,
		between("[::1]:50000", "[::1]:7733"):         504,
	} {
		if uid, err := searchList(list, socket); uid != want || err != nil {
			t.Errorf("%v: got %d and %v, want %d", socket, uid, err, want)
		}
		for length := range list {
			if uid, err := searchList(list[:length], socket); err == nil && uid != want {
				t.Fatalf("%v, in the first %d bytes: got %d", socket, length, uid)
			}
		}
	}
	for _, local := range []string{"127.0.0.1:50001", "127.0.0.1:50002", "127.0.0.1:50003"} {
		if uid, err := searchList(list, between(local, "127.0.0.1:7733")); !errors.Is(err, errNotFound) {
			t.Errorf("%s: got %d and %v", local, uid, err)
		}
	}
	for _, record := range []xsockbufN{{Len: 0}, {Len: 1 << 20}, {Len: 32, Kind: 0x10}, {Len: 32, Kind: 1}, {Len: 32, Kind: 0x20}} {
		if _, err := searchList(slices.Concat(head, pack(record), head), ends{}); !errors.Is(err, errLayout) {
			t.Errorf("a record of kind %#x and %d bytes: got %v", record.Kind, record.Len, err)
		}
	}
}

func TestADescriptorOfMacOSIsMatchedByBothAddresses(t *testing.T) {
	for _, socket := range []ends{between("127.0.0.1:50000", "127.0.0.2:7733"), between("[::1]:50000", "[::1]:7733")} {
		info := socketFdinfo{Kind: 2, State: 4}
		var local, remote [2]byte
		info.Vflag, info.Laddr, local = xnuForm(socket.local)
		_, info.Faddr, remote = xnuForm(socket.remote)
		copy(info.Lport[:], local[:])
		copy(info.Fport[:], remote[:])
		closing, udp := info, info
		closing.State, udp.Kind = 6, 1
		if !describes(pack(info), socket) {
			t.Errorf("%v was not recognised", socket)
		}
		if describes(pack(info), ends{socket.remote, socket.local}) || describes(pack(info), ends{socket.local, socket.local}) ||
			describes(pack(closing), socket) || describes(pack(udp), socket) || describes(pack(info)[:300], socket) {
			t.Errorf("another socket was taken for %v", socket)
		}
	}
}
