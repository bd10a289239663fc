package web

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var wellFormed = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// keptToken returns the user's secret, which is made once so that a bookmark outlasts a restart.
func keptToken() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "unmix", "token")
	if err := createToken(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(text))
	if len(token) < 16 || len(token) > 128 || !wellFormed.MatchString(token) {
		return "", fmt.Errorf("%s does not hold a token of 16 or more letters and digits: remove it to get a new one", path)
	}
	return token, os.Chmod(path, 0o600)
}

func createToken(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(rand.Text() + "\n")
	return errors.Join(err, file.Close())
}
