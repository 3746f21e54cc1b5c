package strings

// pointToSelf sets b.addr. A plain assignment would make every Builder escape.
//
//phiscope:runtime rt_point_to_self
//go:noescape
func pointToSelf(b *Builder)

func (b *Builder) copyCheck() {
	if b.addr != b {
		b.claim()
	}
}

func (b *Builder) claim() {
	if b.addr != nil {
		panic("strings: illegal use of non-zero Builder copied by value")
	}
	pointToSelf(b)
}
