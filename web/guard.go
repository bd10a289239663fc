package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guard keeps other sites' pages out. Such a page either shows in Origin or, if it has pointed its own name at this
// machine (DNS rebinding), in Host. Any port will do, since a tunnel may change it.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		self := url.URL{Scheme: "http", Host: r.Host}
		if !isLoopback(self.Hostname()) {
			http.Error(w, "The scope answers only to localhost or a loopback address.", http.StatusForbidden)
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" && origin != self.String() {
			http.Error(w, "The scope answers only to its own page.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

// isLoopback reports whether host names this machine without the help of DNS.
func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
