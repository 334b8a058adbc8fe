#pragma once

void go_left();
