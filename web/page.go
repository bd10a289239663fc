package web

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed page/*.* page/vendor/*.js page/vendor/*.css page/vendor/LICENSE
var embedded embed.FS

// page serves the files that the browser runs.
func page() http.Handler {
	files, _ := fs.Sub(embedded, "page") // fails only for a malformed name
	return http.FileServerFS(files)
}
