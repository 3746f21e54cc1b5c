//phiscope:portable
package crc32

import "unsafe"

// A folder shortens a message to 16 bytes that have the same checksum, and looks those up in tables.
type folder struct {
	// Powers of x modulo the polynomial, which carry 16 bytes over a distance of 64 and of 16.
	powers [4]uint64
	tables *slicing8Table
}

var ieeeFolder, castagnoliFolder folder

//phiscope:runtime rt_can_fold_crc
func canFold() bool

// fold takes a multiple of 16 bytes, and at least 64.
//
//phiscope:runtime rt_fold_crc
//go:noescape
func fold(powers *[4]uint64, crc uint64, message string, folded *[16]byte)

func (f *folder) prepare(polynomial uint32) {
	f.tables = slicingMakeTable(polynomial)
	for i, exponent := range [4]int{512 + 32, 512 - 32, 128 + 32, 128 - 32} {
		power := uint32(1 << 31) // bits are reversed, so this is 1
		for range exponent {
			power = power>>1 ^ power&1*polynomial
		}
		f.powers[i] = uint64(power) << 1
	}
}

func (f *folder) update(crc uint32, p []byte) uint32 {
	if whole := len(p) &^ 15; whole >= 64 {
		var folded [16]byte
		fold(&f.powers, uint64(^crc), unsafe.String(&p[0], whole), &folded)
		crc, p = slicingUpdate(^uint32(0), f.tables, folded[:]), p[whole:]
	}
	return slicingUpdate(crc, f.tables, p)
}

func archAvailableIEEE() bool                    { return canFold() }
func archInitIEEE()                              { ieeeFolder.prepare(IEEE) }
func archUpdateIEEE(crc uint32, p []byte) uint32 { return ieeeFolder.update(crc, p) }

func archAvailableCastagnoli() bool                    { return canFold() }
func archInitCastagnoli()                              { castagnoliFolder.prepare(Castagnoli) }
func archUpdateCastagnoli(crc uint32, p []byte) uint32 { return castagnoliFolder.update(crc, p) }
