package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Lock keeps other runs out of a folder until the result is closed or the process ends. It returns ErrBusy if one is there.
func Lock(dir string) (io.Closer, error) {
	// A file that goes with its last handle cannot be opened a second time in this way.
	file, err := os.OpenFile(filepath.Join(dir, ".unmix-lock"), os.O_WRONLY|os.O_CREATE|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o666)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrBusy
	}
	return file, err
}
