package zmq_test

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw"
	"github.com/unmix-sdr/unmix/hw/hwtest"
	"github.com/unmix-sdr/unmix/hw/zmq"
)

func open(t *testing.T, address string, tags bool) hw.Source {
	t.Helper()
	source, err := zmq.Open(t.Context(), address, hw.Settings{Rate: 1000}, zmq.Options{Layout: dsp.Layout{Channels: 3}, Tags: tags})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = source.Close() })
	return source
}

func TestGNURadio(t *testing.T) {
	python := hwtest.GNURadio(t)
	for _, c := range []struct {
		kind, key string
		tags      bool
	}{{"PUB", "", false}, {"PUB", "array", true}, {"PUSH", "", true}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			graph := exec.CommandContext(t.Context(), python, "testdata/flowgraph.py", c.kind, c.key, fmt.Sprint(c.tags))
			_, _ = graph.StdinPipe() // held open
			out, _ := graph.StdoutPipe()
			if err := graph.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = graph.Wait() })
			address, err := bufio.NewReader(out).ReadString('\n')
			if err != nil {
				t.Fatal(err)
			}
			source := open(t, strings.TrimSpace(address), c.tags)
			for first, count := -1, 0; count < 30_000; {
				b, err := source.Read(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				for _, v := range b.Samples() {
					if first < 0 {
						first = int(real(v))
					}
					if want := complex(float32((first+count)%3000), -1); v != want || first%3 != 0 {
						t.Fatalf("sample %d is %v, want %v", count, v, want)
					}
					count++
				}
				b.Release()
			}
		})
	}
}

// push serves a ZMTP PUSH socket that sends the given bytes after its handshake.
func push(t *testing.T, messages ...string) string {
	return hwtest.Serve(t, func(conn net.Conn, _ int) {
		_, _ = io.WriteString(conn, hwtest.PushHandshake+strings.Join(messages, ""))
		_, _ = io.Copy(io.Discard, conn)
	})
}

func message(body string) string {
	return string(binary.BigEndian.AppendUint64([]byte{2}, uint64(len(body)))) + body
}

func TestTagsShowDroppedMessages(t *testing.T) {
	tagged := func(index uint64) string {
		header, _ := binary.Append([]byte{0xf0, 0x5f, 1}, binary.LittleEndian, [2]uint64{index, 0})
		return message(string(header) + strings.Repeat("\x00", 10*3*8))
	}
	source := open(t, push(t, tagged(500), tagged(510), tagged(550)), true)
	if end, lost, err := hwtest.Follow(t, source, 60); end != 60 || lost != 30 || err != nil {
		t.Errorf("%d of %d frames lost: %v", lost, end, err)
	}
}

func TestBadMessagesEndTheStream(t *testing.T) {
	for words, c := range map[string]struct {
		message string
		tags    bool
	}{
		"the limit is 256 MiB":   {"\x02\x7f\xff\xff\xff\xff\xff\xff\xff", false},
		"not whole vectors of 3": {message(strings.Repeat("\x00", 16)), false},
		"no tag header":          {message(strings.Repeat("\x00", 24)), true},
		"ends within its header": {message("\xf0\x5f\x01\x00"), true},
	} {
		if _, err := open(t, push(t, c.message), c.tags).Read(t.Context()); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzMessages(f *testing.F) {
	header, _ := binary.Append([]byte{0xf0, 0x5f, 1}, binary.LittleEndian, [3]uint64{500, 1, 500})
	const key, vector, null = "\x02\x00\x01k", "\x0a\x00\x00\x00\x00\x02\x01\x00ab", "\x06"
	tagged := message(string(header) + key + vector + null + "iqiq")
	hwtest.FuzzServer(f, func(ctx context.Context, address string) (hw.Source, error) {
		return zmq.Open(ctx, address, hw.Settings{Rate: 200}, zmq.Options{Layout: dsp.Layout{Format: dsp.CU8, Channels: 2}, Tags: true})
	}, hwtest.PushHandshake+tagged+tagged)
}
