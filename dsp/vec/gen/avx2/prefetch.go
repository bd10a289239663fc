package avx2

//nolint:revive // with dot imports, instructions read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// prefetch emits a hint for every cache line of a slice.
func prefetch() {
	const line = 64 // bytes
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
