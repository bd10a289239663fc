// As much of SoapySDR 0.7 as a driver may safely call.
#include <SoapySDR/Version.h>

const char *SoapySDR_getABIVersion(void) { return "0.7"; }
