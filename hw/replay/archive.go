package replay

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unmix-sdr/unmix/dsp"
	"github.com/unmix-sdr/unmix/hw/sigmf"
)

const (
	maxMembers    = 4096 // of an archive
	maxMemberName = 4096 // bytes
)

// describeCollection describes the recordings that the collection in one folder lists, and that another holds.
func describeCollection(in, recordings folder, name string, o Options) (parts []*description, err error) {
	stems, file, err := readJSON(in, name, sigmf.ParseCollection)
	if err != nil {
		return nil, err
	}
	for _, stem := range stems {
		if !isLocal(stem) {
			return nil, fmt.Errorf("%s: the stream %.80q must name a recording within the collection's folder", in.label(name), stem)
		}
		if a, ok := recordings.(*archive); ok {
			stem = a.stem(path.Dir(name), stem)
		}
		d, err := describeSigMF(recordings, stem, recordings.label(stem), o)
		if err != nil {
			return nil, err
		}
		d.files = append(d.files, file)
		parts = append(parts, d)
	}
	return parts, nil
}

// An archive is a folder of the plain files in a tar file, which are read where they lie. Their names never reach the
// file system.
type archive struct {
	path    string
	members map[string]extent
}

// describeArchive describes the recordings that an archive's collection lists or, without one, all in order of name.
func describeArchive(e extent, o Options) (parts []*description, err error) {
	if e.pipe {
		return nil, fmt.Errorf("%s: an archive cannot be read from a pipe: save it to a file", e.path)
	}
	a := &archive{path: e.path, members: map[string]extent{}}
	if err := e.use(a.list); err != nil {
		return nil, about(e.path, err)
	}
	collections, metas := a.ending(sigmf.CollectionSuffix), a.ending(sigmf.MetaSuffix)
	switch {
	case len(collections) == 1:
		return describeCollection(a, a, collections[0], o)
	case len(collections) > 1:
		return nil, fmt.Errorf("%s: the archive has %d collections: unpack it, and name one", e.path, len(collections))
	case len(metas) < 1 || len(metas) > dsp.MaxChannels:
		return nil, fmt.Errorf("%s: the archive has %d %s files, but unmix takes 1 to %d channels: unpack it, and name some", e.path, len(metas), sigmf.MetaSuffix, dsp.MaxChannels)
	}
	for _, meta := range metas {
		stem, name := sigmf.Stem(meta), e.path
		if len(metas) > 1 {
			name = a.label(stem)
		}
		d, err := describeSigMF(a, stem, name, o)
		if err != nil {
			return nil, err
		}
		parts = append(parts, d)
	}
	return parts, nil
}

// list finds the members. It seeks over their contents.
func (a *archive) list(file *io.SectionReader) error {
	r := tar.NewReader(file)
	for n := range maxMembers + 1 {
		h, err := r.Next()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF) && n > 0: // a cut archive holds what it holds
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return fmt.Errorf("not a SigMF archive, which is a plain tar file: %w", err)
		case len(h.Name) > maxMemberName:
			return fmt.Errorf("a name in the archive is over %d bytes: unpack it, and name a recording", maxMemberName)
		case h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.major"]+h.PAXRecords["GNU.sparse.size"] != "":
			return fmt.Errorf("%q is stored as a sparse file: unpack the archive", h.Name)
		case h.Typeflag != tar.TypeReg || strings.HasPrefix(path.Base(h.Name), "._"): // macOS adds such twins
			continue
		}
		at, _ := file.Seek(0, io.SeekCurrent) // cannot fail
		size := min(h.Size, file.Size()-at)
		if size < h.Size {
			warnCut(a.path)
		}
		a.members[path.Clean(h.Name)] = extent{path: a.path, offset: at, size: size}
	}
	return fmt.Errorf("the archive has more than %d members: unpack it, and name a recording", maxMembers)
}

// ending returns the members whose names end so, in order.
func (a *archive) ending(suffix string) []string {
	names := slices.SortedFunc(maps.Keys(a.members), naturally)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) })
}

// stem returns the recording that a collection in dir means: the one beside it, or the only one of that name.
func (a *archive) stem(dir, name string) string {
	beside := path.Join(dir, name)
	if _, ok := a.members[beside+sigmf.MetaSuffix]; !ok {
		if metas := a.ending("/" + name + sigmf.MetaSuffix); len(metas) == 1 {
			return sigmf.Stem(metas[0])
		}
	}
	return beside
}

func (a *archive) label(name string) string { return fmt.Sprintf("%s: %q", a.path, name) }

func (a *archive) find(name string) (extent, error) {
	e, ok := a.members[filepath.ToSlash(name)]
	if !ok {
		return e, fmt.Errorf("%s is not a file of the archive: pack it again, with all its recordings", a.label(name))
	}
	return e, nil
}
