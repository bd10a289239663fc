package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/unmix-sdr/unmix/hw/sigmf"
)

// head is the first bytes of a file, with zeros after its end.
type head [512]byte

func (h *head) has(at int, text string) bool { return string(h[at:at+len(text)]) == text }

// A format is a kind of file that is known by its first bytes, whatever it is called.
type format struct {
	kind      string
	extension string // promises this format; "" if none does
	matches   func(*head) bool
	parse     func(d *description, h *head, file *io.SectionReader) error
}

var formats = []format{
	{"wav", ".wav", isWAV, parseWAV},
	{"npy", ".npy", isNPY, parseNPY},
	{"sdriq", ".sdriq", isSDRIQ, parseSDRIQ},
	{"linrad", "", isLinrad, parseLinrad},
}

var compressed = []string{".gz", ".xz", ".zip", ".bz2", ".zst", ".7z"}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// describe finds what a path stands for, and parses its headers.
func describe(path string, o Options) ([]*description, error) {
	if stem, ok := sigmfStem(path, o); ok {
		return one(describeSigMF(disk{}, stem, path, o))
	}
	e, err := disk{}.find(path)
	if err != nil {
		for _, suffix := range []string{sigmf.CollectionSuffix, sigmf.ArchiveSuffix} {
			if isFile(path + suffix) {
				return describe(path+suffix, o)
			}
		}
		if frames := framesIn(path); frames != nil {
			return one(describeFrames(frames, o))
		}
		return nil, err
	}
	switch ext := extension(path); {
	case slices.Contains(compressed, ext):
		return nil, fmt.Errorf("%s: the file is compressed: unpack it first", path)
	case ext == sigmf.CollectionSuffix:
		return describeCollection(disk{}, confined(filepath.Dir(path)), path, o)
	case ext == sigmf.ArchiveSuffix:
		return describeArchive(e, o)
	}
	d := &description{options: o, name: path, path: path, pipe: e.pipe, files: []string{path}}
	if e.pipe {
		return one(d, about(path, parseRaw(d, endless)))
	}
	return one(d, about(path, e.use(d.parse)))
}

// parse reads a file that stands alone.
func (d *description) parse(file *io.SectionReader) error {
	var h head
	if n, err := file.ReadAt(h[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if n == 0 {
		return errNoSamples
	}
	for _, f := range formats {
		if f.matches(&h) {
			d.kind = f.kind
			return f.parse(d, &h, file)
		}
	}
	if ext := extension(d.path); ext != "" && d.options.Format == nil && slices.ContainsFunc(formats, func(f format) bool { return f.extension == ext }) {
		return fmt.Errorf("the %s header is missing or damaged: to read bare samples, give --format and --rate", ext)
	}
	return parseRaw(d, file.Size())
}

// An extent is a file, or a member of an archive.
type extent struct {
	path         string
	offset, size int64
	pipe         bool // and so of endless size
}

// use opens the extent for the length of a call.
func (e extent) use(read func(*io.SectionReader) error) error {
	file, err := os.Open(e.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(io.NewSectionReader(file, e.offset, e.size))
}

// A folder finds the files that a recording is made of.
type folder interface {
	find(name string) (extent, error)
	label(name string) string // for messages
}

// disk is the whole file system, for the names that the user gives.
type disk struct{}

func (disk) label(name string) string { return name }

func (disk) find(path string) (extent, error) {
	switch stat, err := os.Stat(path); {
	case err != nil:
		return extent{}, err
	case stat.IsDir():
		return extent{}, fmt.Errorf("%s: is a folder, not a recording: name a file in it", path)
	case stat.Mode().IsRegular():
		return extent{path: path, size: stat.Size()}, nil
	default:
		return extent{path: path, size: endless, pipe: true}, nil
	}
}

// confined is one folder, for the names that a file gives. Neither .. nor a link leads out of it.
type confined string

func (c confined) label(name string) string { return filepath.Join(string(c), name) }

func (c confined) find(name string) (extent, error) {
	root, err := os.OpenRoot(string(c))
	if err != nil {
		return extent{}, err
	}
	defer root.Close()
	if _, err := root.Stat(name); err != nil {
		return extent{}, about(c.label(name), errors.Unwrap(err))
	}
	return disk{}.find(c.label(name))
}

// isLocal reports whether a name that a file gives stays within its folder on every system, and is fit to print.
func isLocal(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

func isFile(path string) bool {
	_, err := disk{}.find(path)
	return err == nil
}

// naturally orders names as people do, with 2 before 10.
func naturally(a, b string) int {
	const digits = "0123456789"
	for x, y := a, b; x != "" && y != ""; {
		m, n := len(x)-len(strings.TrimLeft(x, digits)), len(y)-len(strings.TrimLeft(y, digits))
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
		if order := cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q)); order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return strings.Compare(a, b)
}
