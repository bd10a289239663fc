package web

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guard keeps other sites' pages out. Such a page either shows in Origin or, if it has pointed its own name at this
// machine (DNS rebinding), in Host. Any port will do, since a tunnel may change it.
//
// With a token, any Host will do too, since the path must begin with a secret that no other page has.
func guard(token string, next http.Handler) http.Handler {
	if token != "" {
		next = http.StripPrefix("/"+token, next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		_, origin, _ := strings.Cut(r.Header.Get("Origin"), "://")
		switch {
		case token != "" && subtle.ConstantTimeCompare([]byte(first), []byte(token)) == 0:
			http.Error(w, "Open the whole address that unmix printed, with its token.", http.StatusForbidden)
		case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "The scope answers only to localhost or a loopback address.", http.StatusForbidden)
		case r.Header.Get("Origin") != "" && origin != r.Host:
			http.Error(w, "The scope answers only to its own page.", http.StatusForbidden)
		case token != "" && !slash:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Referrer-Policy", "same-origin")
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback reports whether host names this machine without the help of DNS.
func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
