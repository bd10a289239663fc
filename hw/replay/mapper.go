package replay

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/unmix-sdr/unmix/dsp"
)

const (
	hugePage     = 2 << 20  // bytes; a map that begins on one can be given whole ones
	windowBlocks = 32       // so at most 8 MB
	leastMapped  = 64 << 10 // bytes; copying fewer is quicker than mapping them
)

// A mapper makes blocks that point into the page cache, which saves copying every sample. It maps the file a window at
// a time, and a window is unmapped with its last block, so resident memory does not grow with the file.
type mapper struct {
	file    *os.File
	layout  dsp.Layout
	current *window

	mu   sync.Mutex
	free []*window
}

type window struct {
	owner   *mapper
	memory  []byte
	rest    []byte // of memory, not yet handed out
	blocks  [windowBlocks]dsp.Block
	used    int          // blocks
	holders atomic.Int32 // blocks that are out, and the mapper while the window is current
}

// block returns the first n of the frames that lie together at an offset, which must be those left by the previous
// call, if it left any. It returns nil if they must be read instead.
func (m *mapper) block(offset, frames int64, n int) *dsp.Block {
	size := n * m.layout.FrameSize()
	if m.current == nil && !m.enter(offset, int(min(frames, int64(n)*windowBlocks))*m.layout.FrameSize()) {
		return nil
	}
	w := m.current
	b := &w.blocks[w.used]
	b.Layout, b.Data, w.rest = m.layout, w.rest[:size:size], w.rest[size:]
	w.used++
	w.holders.Add(1)
	if len(w.rest) == 0 {
		m.leave()
	}
	return b
}

// enter maps a window, and reports whether it could.
func (m *mapper) enter(offset int64, size int) bool {
	if size < leastMapped || offset%int64(m.layout.Format.Size()) != 0 {
		return false
	}
	// Touching a map beyond the end of its file is fatal, while reading there is only an error.
	if end, err := m.file.Seek(0, io.SeekEnd); err != nil || end < offset+int64(size) {
		return false
	}
	lead := int(offset % hugePage)
	memory, err := mapFile(m.file, offset-int64(lead), lead+size)
	if err != nil {
		return false
	}
	w := m.take()
	w.memory, w.rest, w.used = memory, memory[lead:], 0
	w.holders.Store(1)
	m.current = w
	return true
}

// leave lets go of the current window.
func (m *mapper) leave() {
	if m.current != nil {
		m.current.release(nil)
		m.current = nil
	}
}

func (m *mapper) take() *window {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.free) - 1; last >= 0 {
		w := m.free[last]
		m.free = m.free[:last]
		return w
	}
	w := &window{owner: m}
	for i := range w.blocks {
		w.blocks[i].Recycle = w.release
	}
	return w
}

func (w *window) release(*dsp.Block) {
	if w.holders.Add(-1) > 0 {
		return
	}
	unmap(w.memory)
	w.owner.mu.Lock()
	defer w.owner.mu.Unlock()
	w.owner.free = append(w.owner.free, w)
}
