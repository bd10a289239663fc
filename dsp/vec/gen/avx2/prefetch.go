package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const line = 64 // bytes of cache

// fetchAhead emits hints for a stream, of which a loop has just used the given bytes, and moves p on by them. The
// processor's own hints stop at each page's end.
func fetchAhead(p Register, bytes int) {
	const distance = 4096
	for at := 0; at < bytes; at += line {
		PREFETCHT0(Mem{Base: p, Disp: distance + at})
	}
	add(bytes, p)
}

// prefetch emits a hint for every cache line of a slice.
func prefetch() {
	function("prefetch", "func(data []byte)", func() {
		at, end := Load(Param("data").Base(), GP64()), Load(Param("data").Len(), GP64())
		ADDQ(at, end)
		ANDQ(I8(-line), at)
		Label("next")
		PREFETCHT0(Mem{Base: at})
		ADDQ(U8(line), at)
		CMPQ(at, end)
		JB(LabelRef("next"))
	})
}
