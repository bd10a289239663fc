package sink

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/unmix-sdr/unmix/stream/disk"
)

const reportName = "report.json"

// result matches the name of any file that a run leaves in its folder.
var result = regexp.MustCompile(`^(source-\d+(\.sigmf-(meta|data)|(_\d+Hz)?(_\d+\.\d{3}s)?\.wav)|` + regexp.QuoteMeta(reportName) + `)$`)

// occupy makes dir a folder that can be written, has no results in it, and is this run's alone until the lock is closed.
// If it refuses, it has changed nothing.
func occupy(dir string, o FolderOptions) (lock io.Closer, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the output folder: %w: choose another", err)
	}
	probe, err := os.CreateTemp(dir, ".unmix-") // the first file of a scan may be hours away
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w: choose another folder", dir, errors.Unwrap(err))
	}
	probe.Close()
	os.Remove(probe.Name())
	if lock, err = disk.Lock(dir); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if err := removeResults(dir, o); err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

func removeResults(dir string, o FolderOptions) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var stale []string
	for _, entry := range entries {
		if !result.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil {
			if err := Protect(o.Inputs, info); err != nil {
				return err
			}
		}
		stale = append(stale, path)
	}
	if len(stale) > 0 && !o.Force {
		return fmt.Errorf("%s exists: choose another folder, or add --force to replace the results in this one", stale[0])
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// Protect refuses an output that is one of the inputs, under any name.
func Protect(inputs []string, output fs.FileInfo) error {
	for _, path := range inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, output) {
			return fmt.Errorf("the output would overwrite the input %s: send it somewhere else", path)
		}
	}
	return nil
}
