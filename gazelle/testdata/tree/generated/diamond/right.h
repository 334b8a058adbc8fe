#pragma once

void go_right();
