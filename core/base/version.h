/* The release's number. The Makefile reads it from here for the package's name. */
#pragma once

#define FASTBT_VERSION "0.3.0"
