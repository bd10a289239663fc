package sink

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

const reportName = "report.json"

// result matches the name of any file that a run leaves in its folder.
var result = regexp.MustCompile(`^(source-\d+(\.sigmf-(meta|data)|(_\d+Hz)?(_\d+\.\d{3}s)?\.wav)|` + regexp.QuoteMeta(reportName) + `)$`)

// prepare makes dir a folder with no results in it. If it refuses, it has changed nothing.
func prepare(dir string, o FolderOptions) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot make the output folder: %w", err)
	}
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
