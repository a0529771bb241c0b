package policy

import "net/netip"

// IsPublic reports whether addr lies outside this machine and its networks.
// An IPv6 address that carries an IPv4 address is judged by the one it carries.
func IsPublic(addr netip.Addr) bool {
	addr = addr.Unmap()
	if !addr.IsGlobalUnicast() || addr.IsPrivate() || addr.Zone() != "" {
		return false
	}
	if addr.Is4() {
		switch b := addr.As4(); {
		case b[0] == 0, // 0.0.0.0/8, this network
			b[0] == 100 && b[1]&0xc0 == 64,        // 100.64.0.0/10, carrier-grade NAT
			b[0] == 192 && b[1] == 0 && b[2] == 0, // 192.0.0.0/24, protocol assignments
			b[0] == 198 && b[1]&0xfe == 18,        // 198.18.0.0/15, test networks
			b[0] >= 240:                           // 240.0.0.0/4, reserved
			return false
		}
		return true
	}
	b := addr.As16()
	switch {
	case [12]byte(b[:12]) == [12]byte{0, 0x64, 0xff, 0x9b}: // 64:ff9b::/96, NAT64
		return IsPublic(netip.AddrFrom4([4]byte(b[12:])))
	case b[0] == 0x20 && b[1] == 0x02: // 2002::/16, 6to4
		return IsPublic(netip.AddrFrom4([4]byte(b[2:6])))
	case b[0] == 0x20 && b[1] == 0x01 && b[2] < 2: // 2001::/23, Teredo and other protocols
		return false
	}
	return b[0]&0xe0 == 0x20 // only 2000::/3 is assigned to the Internet
}
