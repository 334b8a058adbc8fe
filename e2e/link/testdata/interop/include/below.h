#pragma once

int below();
