package kraken

// UsualPorts lets a test stand in for both servers without taking their real ports.
var UsualPorts = &usualPorts
