package dsp

// SetChannel copies one channel's consecutive samples, in the block's format, into its frames.
func (b *Block) SetChannel(channel int, src []byte) {
	b.copyChannel(b.from(channel), b.Layout.Channels, src, 1)
}

// Channel copies one channel out of the block's frames into dst, in the block's format.
func (b *Block) Channel(dst []byte, channel int) {
	b.copyChannel(dst, 1, b.from(channel), b.Layout.Channels)
}

// Rows decodes each of the block's channels.
func (b *Block) Rows() [][]complex64 {
	raw, z := make([]byte, b.Len()*b.Layout.Format.Size()), make([][]complex64, b.Layout.Channels)
	for channel := range z {
		z[channel] = make([]complex64, b.Len())
		b.Channel(raw, channel)
		b.Layout.Format.Decode(z[channel], raw)
	}
	return z
}

// from returns the block's bytes from a channel's first sample on.
func (b *Block) from(channel int) []byte {
	return b.Data[min(channel*b.Layout.Format.Size(), len(b.Data)):]
}

func (b *Block) copyChannel(dst []byte, dstStride int, src []byte, srcStride int) {
	switch b.Layout.Format.Size() {
	case 2:
		copyStrided(view[uint16](dst), dstStride, view[uint16](src), srcStride, b.Len())
	case 4:
		copyStrided(view[uint32](dst), dstStride, view[uint32](src), srcStride, b.Len())
	default:
		copyStrided(view[uint64](dst), dstStride, view[uint64](src), srcStride, b.Len())
	}
}

func copyStrided[T any](dst []T, dstStride int, src []T, srcStride, n int) {
	for i := range n {
		dst[i*dstStride] = src[i*srcStride]
	}
}
